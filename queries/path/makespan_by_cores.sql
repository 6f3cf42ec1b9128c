-- ---
-- title: Makespan on other numbers of cores
-- description: >
--   One row per number of cores. The estimate is a replay of the run on more or fewer workers of
--   the same kinds.
-- caption: Where the estimate flattens, more cores stop helping.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   cores:
--     type: text
--     default: null
--     description: Such as 1,2,4. By default, from a quarter to 8 times the run's own.
-- columns:
--   cores: {description: Their number.}
--   estimate_s: {unit: seconds, description: Null where the logs cannot support an estimate.}
--   lower_bound_s:
--     unit: seconds
--     description: >
--       The longest chain of execution, the work over the cores, or where there is no estimate, the
--       critical path less its waits for cores.
--   is_measured: {description: "Whether the run had that many, so that this is its makespan."}
--   reason: {description: Why there is no estimate.}
-- chart: {type: line, x: cores, y: [estimate_s, lower_bound_s], y_title: Makespan}
-- ---
WITH own AS (
    SELECT round(usual_cores(:run_id))::integer AS cores
),

wanted AS (
    SELECT coalesce(
            regexp_split_to_array(nullif(:'cores', ''), '[ ,]+')::integer[],
            array_agg(DISTINCT greatest(1, round((SELECT cores FROM own) * 2 ^ power))::integer)
        ) AS list
    FROM generate_series(-2, 3) AS power
)

SELECT
    cores,
    estimate_s,
    lower_bound_s,
    cores = (SELECT own.cores FROM own) AS is_measured,
    reason
FROM makespan_estimates(:run_id, (SELECT list FROM wanted))
ORDER BY cores;
