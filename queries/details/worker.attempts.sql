-- ---
-- title: Attempts
-- description: Those that were sent to it.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: table}
-- ---
SELECT
    task.name AS task,
    attempt.try,
    task.category,
    attempt.outcome,
    attempt.reason,
    attempt.dispatch_s,
    attempt.execution_s,
    attempt.done_s
FROM attempt
INNER JOIN task USING (run_id, task_id)
WHERE
    run_id = :run_id
    AND attempt.worker_id = (SELECT worker_id FROM worker WHERE run_id = :run_id AND name = :name)
ORDER BY attempt.dispatch_s, task.ordinal;
