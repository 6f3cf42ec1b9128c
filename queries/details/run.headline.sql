-- ---
-- title: The run in figures
-- description: Those that say something about this run. The others are null.
-- params:
--   run_id: {type: run}
-- columns:
--   running_on_average: {description: The known execution time of all attempts over the makespan.}
--   workers: {description: Those that ever joined.}
-- chart: {type: figures}
-- ---
WITH totals AS (
    SELECT
        run_summary.*,
        run.makespan_s,
        'firing' = any(run_summary.entities) AS has_actors
    FROM run
    INNER JOIN run_summary USING (run_id)
    WHERE run.run_id = :run_id
),

counted AS (
    SELECT
        count(*) FILTER (WHERE kind = 'span') AS spans,
        count(*) FILTER (WHERE kind = 'message') AS messages,
        count(*) FILTER (WHERE kind = 'send') AS sends,
        count(*) FILTER (WHERE kind = 'stage.def') AS stages,
        count(*) FILTER (WHERE kind = 'job') AS jobs
    FROM event
    WHERE run_id = :run_id AND kind IN ('span', 'message', 'send', 'stage.def', 'job')
)

SELECT
    totals.makespan_s,
    nullif(counted.jobs, 0) AS jobs,
    nullif(counted.stages, 0) AS stages,
    nullif(totals.tasks, 0) AS tasks,
    nullif(totals.failed_tasks, 0) AS failed,
    nullif(totals.cancelled_tasks, 0) AS cancelled,
    nullif(totals.unfinished_tasks, 0) AS unfinished,
    nullif(totals.failed_attempts, 0) AS failed_attempts,
    nullif(totals.recovery_tasks, 0) AS recovery_tasks,
    CASE WHEN totals.tasks > 0 THEN nullif(totals.workers, 0) END AS workers,
    nullif(totals.lost_workers, 0) AS lost_workers,
    round((totals.execution_s / nullif(totals.makespan_s, 0))::numeric, 1) AS running_on_average,
    CASE WHEN totals.has_actors THEN totals.workers END AS actors,
    CASE WHEN totals.has_actors THEN nullif(counted.spans, 0) END AS firings,
    CASE WHEN totals.has_actors THEN nullif(counted.sends, 0) END AS tokens,
    CASE WHEN totals.tasks = 0 AND NOT totals.has_actors THEN totals.workers END AS threads,
    CASE WHEN 'call' = any(totals.entities) THEN counted.spans END AS calls,
    CASE WHEN totals.tasks = 0 AND NOT totals.entities && '{call, firing}'
        THEN nullif(counted.spans, 0) END AS activities,
    CASE WHEN totals.tasks = 0 THEN nullif(counted.messages, 0) END AS messages,
    CASE WHEN 'function_total' = any(totals.entities)
        THEN (SELECT count(*) FROM function_names(:run_id)) END AS functions
FROM totals
CROSS JOIN counted;
