-- ---
-- title: Trend
-- description: >
--   One row per run, in the order that they started. Runs that failed or did not finish are left
--   out, and named.
-- caption: How a figure moves from run to run. Click a mark to open its run.
-- params:
--   metric:
--     type: text
--     default: makespan_s
--     choices:
--       - makespan_s
--       - execution_s
--       - tasks
--       - attempts
--       - failed_attempts
--       - recovery_tasks
--       - workers
--       - lost_workers
--     description: A column of run or run_summary.
--   of:
--     type: text
--     default: null
--     description: Instead, the mean of this category, stage, function or counter.
--   series:
--     type: text
--     default: null
--     description: A tag to tell runs apart by. By default, their system.
--   runs: {type: runs, default: null, description: "By default, all."}
--   since:
--     type: text
--     default: null
--     description: Only runs that started since this, such as 2026-03-01 or 7 days.
--   last: {type: integer, default: null, description: Only so many of the latest runs.}
--   with_failed:
--     type: boolean
--     default: false
--     description: Count runs that failed or did not finish too.
-- columns:
--   run: {description: Its name.}
--   started_at: {description: When it started.}
--   value: {description: The metric.}
--   series: {description: The tag's value.}
--   run_id: {link: run, description: Its id.}
--   measure: {description: "What the value is, with its unit as in a column's name."}
-- chart: {type: scatter, x: started_at, y: value, series: series, y_named_by: measure}
-- ---
WITH chosen AS (
    SELECT
        picked.run_id,
        CASE
            WHEN nullif(:'of', '') IS NOT NULL THEN (
                SELECT ARRAY[
                    rounded(sum(measure.total) / sum(measure.count)::float8),
                    bool_or(measure.kind = 'counter')::integer
                ]
                FROM run_measures(picked.run_id) AS measure
                WHERE measure.name = :'of'
            )
        END AS mean_and_is_counter
    FROM chosen_runs(:'runs', :'since', :last, :with_failed) AS picked
    ORDER BY picked.run_id -- keeps it apart from the join, as Citus needs
)

SELECT
    run.name AS run,
    run.started_at,
    CASE
        WHEN nullif(:'of', '') IS NOT NULL THEN chosen.mean_and_is_counter[1]
        WHEN :'metric' = 'makespan_s' THEN run.makespan_s
        WHEN :'metric' = 'execution_s' THEN run_summary.execution_s
        WHEN :'metric' = 'tasks' THEN run_summary.tasks
        WHEN :'metric' = 'attempts' THEN run_summary.attempts
        WHEN :'metric' = 'failed_attempts' THEN run_summary.failed_attempts
        WHEN :'metric' = 'recovery_tasks' THEN run_summary.recovery_tasks
        WHEN :'metric' = 'workers' THEN run_summary.workers
        WHEN :'metric' = 'lost_workers' THEN run_summary.lost_workers
    END AS value,
    coalesce(run.tags ->> :'series', run.system) AS series,
    run.run_id,
    CASE
        WHEN nullif(:'of', '') IS NULL THEN :'metric'
        WHEN max(chosen.mean_and_is_counter[2]) OVER () = 1 THEN 'mean of ' || :'of'
        ELSE 'mean of ' || :'of' || '_s'
    END AS measure
FROM chosen
INNER JOIN run USING (run_id)
INNER JOIN run_summary USING (run_id)
ORDER BY run.started_at, run.run_id;
