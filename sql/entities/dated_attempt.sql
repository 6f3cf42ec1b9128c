-- ---
-- needs: [lib/util/time]
-- ---
CREATE OR REPLACE VIEW dated_attempt AS
SELECT
    run_id, run.name AS run, task.name AS task, category, try, worker.name AS worker, host,
    instant(started_at, ready_s) AS ready_at, instant(started_at, dispatch_s) AS dispatch_at,
    instant(started_at, start_s) AS start_at, instant(started_at, end_s) AS end_at,
    instant(started_at, attempt.done_s) AS done_at, execution_s, attempt.outcome, exit_code
FROM attempt
INNER JOIN run USING (run_id)
INNER JOIN task USING (run_id, task_id)
LEFT JOIN worker USING (run_id, worker_id);
