CREATE OR REPLACE VIEW host_pace AS
SELECT
    run_id, host, category, attempts, execution_s,
    exp(mean_log - (sum(attempts * mean_log) OVER alike - attempts * mean_log)
        / nullif(sum(attempts) OVER alike - attempts, 0)) AS slowness
FROM (
    SELECT
        run_id, worker.host, category, count(*) AS attempts, sum(execution_s) AS execution_s,
        avg(ln(execution_s)) AS mean_log
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    INNER JOIN worker USING (run_id, worker_id)
    WHERE outcome = 'succeeded' AND execution_s > 0 AND role <> 'library'
        AND host IS NOT NULL AND category IS NOT NULL
    GROUP BY run_id, worker.host, category
) AS summed
WINDOW alike AS (PARTITION BY run_id, category);
COMMENT ON VIEW host_pace IS
'One row per host and category of a run, over attempts that succeeded.';
COMMENT ON COLUMN host_pace.run_id IS 'The run.';
COMMENT ON COLUMN host_pace.host IS 'The host.';
COMMENT ON COLUMN host_pace.category IS 'The category.';
COMMENT ON COLUMN host_pace.attempts IS 'How many.';
COMMENT ON COLUMN host_pace.execution_s IS 'The sum of their times.';
COMMENT ON COLUMN host_pace.slowness IS
'Their geometric mean time over that on the other hosts. Null if no other ran the category.';
