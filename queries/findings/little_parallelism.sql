-- ---
-- title: Too little parallelism
-- description: >
--   Cores that stood free because no task could run, less what stragglers and setbacks account for.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH summed AS (
    SELECT
        sum((cores - busy - waiting) / cores * duration_s)
        - (SELECT coalesce(sum(excess_s), 0) FROM straggler WHERE run_id = :run_id)
        - (SELECT coalesce(sum(path_s), 0) FROM setback WHERE run_id = :run_id) AS cost_s,
        sum(duration_s) AS duration_s,
        sum(busy * duration_s) / sum(duration_s) AS busy,
        sum(cores * duration_s) / sum(duration_s) AS cores
    FROM core_use
    WHERE
        run_id = :run_id AND busy > 0 AND cores > busy + waiting
        AND (SELECT unfinished_tasks = 0 FROM run_summary WHERE run_id = :run_id)
)

SELECT
    cost_s,
    sentence(
        'for ' || time_text(duration_s) || ', the workflow had work for only ',
        round(busy::numeric, 1) || ' of ' || round(cores::numeric, 1) || ' cores'
    ) AS message,
    'Split the long tasks of the critical path, or ask for fewer workers.' AS next_step,
    'makespan_by_cores' AS report
FROM summed
WHERE cost_s > 0.25 * makespan_of(:run_id);
