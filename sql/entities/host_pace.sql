-- ---
-- needs: [entities/task_role]
-- public: [host_pace]
-- ---

-- One row per host and category of a run, over attempts that succeeded.
--
-- Columns:
--   run_id: The run.
--   host: The host.
--   category: The category.
--   attempts: How many.
--   execution_s: The sum of their times.
--   slowness: Their geometric mean time over that on the other hosts. Null if no other ran the
--     category.
CREATE VIEW host_pace AS
SELECT
    run_id,
    host,
    category,
    attempts,
    execution_s,
    exp(mean_log - (sum(attempts * mean_log) OVER alike - attempts * mean_log)
        / nullif(sum(attempts) OVER alike - attempts, 0)) AS slowness
FROM (
    SELECT
        run_id,
        worker.host,
        category,
        count(*) AS attempts,
        sum(execution_s) AS execution_s,
        avg(ln(execution_s)) AS mean_log
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    INNER JOIN worker USING (run_id, worker_id)
    WHERE outcome = 'succeeded' AND execution_s > 0 AND is_work(role)
        AND host IS NOT NULL AND category IS NOT NULL
    GROUP BY run_id, worker.host, category
) AS summed
WINDOW alike AS (PARTITION BY run_id, category);
