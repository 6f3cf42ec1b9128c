-- ---
-- title: When each percent of the tasks was done
-- description: >
--   One row for each percent from 1 to 100 of all the user's tasks. A task is done whatever its
--   outcome.
-- caption: A steep end means that a few late tasks set the makespan.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   percentile: {description: From 1 to 100.}
--   completion_s: {unit: seconds, description: When that share was done. Null if it never was.}
-- chart: {type: line, x: percentile, y: completion_s}
-- ---
WITH ranked AS (
    SELECT
        done_s,
        row_number() OVER (ORDER BY done_s NULLS LAST) AS nth
    FROM task
    WHERE run_id = :run_id AND is_users_task(role)
),

wanted AS (
    SELECT
        percent AS percentile,
        (percent * (SELECT count(*) FROM ranked) + 99) / 100 AS nth
    FROM generate_series(1, 100) AS percent
)

SELECT
    wanted.percentile,
    ranked.done_s AS completion_s
FROM wanted
INNER JOIN ranked USING (nth)
ORDER BY wanted.percentile;
