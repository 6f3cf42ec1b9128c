-- ---
-- title: Resources requested and used
-- description: >
--   One row per attempt that was sent to a worker, in the order that they were queued. What was
--   not measured is null: TaskVine measures only with its monitor on.
-- caption: Memory that was asked for and not used keeps other tasks off a worker.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   task: {description: The source's id or name for the task.}
--   try: {description: "Which attempt of it, from 1."}
--   category: {description: The task's category.}
--   requested_cores: {description: "What it asked for, or with no request, what it was given."}
--   used_cores: {description: Its CPU time over its running time.}
--   requested_memory_bytes: {unit: bytes, description: As for cores.}
--   used_memory_bytes: {unit: bytes, description: The most that was measured.}
--   memory_pct: {unit: percent, description: Used over requested.}
--   requested_disk_bytes: {unit: bytes, description: As for cores.}
--   used_disk_bytes: {unit: bytes, description: The most that was measured.}
--   cpu_s: {unit: seconds, description: "From its kickstart records, or else from the engine."}
--   execution_s: {unit: seconds, description: From its command's start to its end.}
--   outcome: {description: Of the attempt. Null while it is open.}
--   cause: {description: "What went wrong, such as a hold for going over a limit."}
-- chart:
--   type: scatter
--   x: task
--   y: [requested_memory_bytes, used_memory_bytes]
--   flag: outcome
--   y_title: Memory
-- ---
SELECT
    task.name AS task,
    attempt.try,
    task.category,
    attempt_resource.requested_cores,
    attempt_resource.used_cores,
    attempt_resource.requested_memory_bytes,
    attempt_resource.used_memory_bytes,
    100 * attempt_resource.used_memory_bytes::double precision
    / nullif(attempt_resource.requested_memory_bytes, 0) AS memory_pct,
    attempt_resource.requested_disk_bytes,
    attempt_resource.used_disk_bytes,
    attempt_resource.cpu_s,
    attempt.execution_s,
    attempt.outcome,
    coalesce(attempt_cause.cause, attempt_cause.reason) AS cause
FROM attempt
INNER JOIN attempt_resource USING (run_id, task_id, try)
INNER JOIN task USING (run_id, task_id)
LEFT JOIN attempt_cause USING (run_id, task_id, try)
WHERE task.run_id = :run_id AND is_work(task.role)
ORDER BY attempt.ready_s, task.ordinal, attempt.try;
