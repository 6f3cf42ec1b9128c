-- ---
-- title: Attempts
-- description: One row per try.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: table}
-- ---
SELECT
    try,
    attempt.outcome,
    worker.name AS worker,
    attempt.ready_s,
    attempt.dispatch_s,
    attempt.start_s,
    attempt.end_s,
    attempt.done_s,
    attempt.execution_s,
    attempt.exit_code,
    attempt_cause.reason,
    attempt_cause.cause,
    attempt.attrs ->> 'stderr_tail' AS stderr_tail
FROM attempt
LEFT JOIN worker USING (run_id, worker_id)
LEFT JOIN attempt_cause USING (run_id, task_id, try)
WHERE run_id = :run_id AND task_id = (SELECT task_named(:run_id, :name))
ORDER BY try;
