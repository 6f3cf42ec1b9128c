-- ---
-- needs: [lib/util/time]
-- public: [dated_attempt]
-- ---

-- One row per attempt, with names and dates. A run whose clock is relative has no dates.
--
-- Columns:
--   run_id: The run.
--   run: The name of the run.
--   task: The name of its task.
--   category: Its task's category.
--   try: Its number among the attempts of its task, from 1.
--   worker: The name of its worker.
--   host: That worker's host.
--   ready_at: When it entered the queue.
--   dispatch_at: When the engine began to send it to a worker.
--   start_at: When its command began.
--   end_at: When its command exited.
--   done_at: When its outcome was final.
--   execution_s: How long its command ran.
--   outcome: `succeeded`, `failed`, `cancelled` or `lost`. Null while it is open.
--   exit_code: The exit code of its command.
CREATE VIEW dated_attempt AS
SELECT
    run_id,
    run.name AS run,
    task.name AS task,
    category,
    try,
    worker.name AS worker,
    host,
    instant(started_at, ready_s) AS ready_at,
    instant(started_at, dispatch_s) AS dispatch_at,
    instant(started_at, start_s) AS start_at,
    instant(started_at, end_s) AS end_at,
    instant(started_at, attempt.done_s) AS done_at,
    execution_s,
    attempt.outcome,
    exit_code
FROM attempt
INNER JOIN run USING (run_id)
INNER JOIN task USING (run_id, task_id)
LEFT JOIN worker USING (run_id, worker_id);
