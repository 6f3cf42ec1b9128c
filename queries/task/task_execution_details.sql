-- ---
-- title: What ran where, and when
-- description: >
--   One row per worker, each followed by one row per attempt that was sent to it. Libraries are
--   left out.
-- caption: Each bar is an attempt, in a lane of its worker. Gaps are idle cores.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   record: {description: worker or attempt.}
--   worker: {description: The worker's name.}
--   lane: {description: The worker's lowest lane that was free at dispatch. No log names a core.}
--   task: {description: The source's id or name for the task.}
--   try: {description: "Which attempt of it, from 1."}
--   category: {description: The task's category.}
--   role: {description: "user, auxiliary or recovery."}
--   outcome: {description: "The attempt's outcome, or why the worker left."}
--   reason: {description: The source's word for why.}
--   exit_code: {description: Of the attempt's command.}
--   from_s: {unit: seconds, description: "When the worker joined, or the attempt was dispatched."}
--   to_s: {unit: seconds, description: "When the worker left, or the attempt was done."}
--   ready_s: {unit: seconds, description: When the attempt was queued.}
--   start_s: {unit: seconds, description: When its command began.}
--   end_s: {unit: seconds, description: When its command ended.}
--   abort_s: {unit: seconds, description: "When it was stopped, or its worker left."}
--   reported_s: {unit: seconds, description: When the engine heard of its end.}
--   collected_s: {unit: seconds, description: When its outputs had been fetched.}
--   execution_s: {unit: seconds, description: End minus start.}
--   cores: {description: "That the worker has, or the attempt was given."}
--   memory_bytes: {unit: bytes, description: Likewise.}
--   disk_bytes: {unit: bytes, description: Likewise.}
--   input_files: {description: "The files that it reads, separated by spaces."}
--   output_files: {description: "The files that it is to write, separated by spaces."}
-- chart: {type: timeline}
-- ---
SELECT
    'attempt' AS record,
    worker.name AS worker,
    placed.lane,
    task.name AS task,
    attempt.try,
    task.category,
    task.role,
    attempt.outcome,
    attempt.reason,
    attempt.exit_code,
    arrived_s(attempt) AS from_s, -- noqa: L027
    coalesce(attempt.done_s, attempt.abort_s) AS to_s,
    attempt.ready_s,
    attempt.start_s,
    attempt.end_s,
    attempt.abort_s,
    attempt.reported_s,
    attempt.collected_s,
    attempt.execution_s,
    attempt.cores,
    attempt.memory_bytes,
    attempt.disk_bytes,
    task_file_names.input_files,
    task_file_names.output_files
FROM attempt
INNER JOIN attempt_lanes(:run_id) AS placed USING (task_id, try)
INNER JOIN task USING (run_id, task_id)
LEFT JOIN worker USING (run_id, worker_id)
LEFT JOIN task_file_names USING (run_id, task_id)
WHERE attempt.run_id = :run_id

UNION ALL

SELECT
    'worker' AS record,
    name AS worker,
    NULL AS lane,
    NULL AS task,
    NULL AS try,
    NULL AS category,
    NULL AS role,
    leave_reason AS outcome,
    leave_detail AS reason,
    NULL AS exit_code,
    from_s,
    to_s,
    NULL AS ready_s,
    NULL AS start_s,
    NULL AS end_s,
    NULL AS abort_s,
    NULL AS reported_s,
    NULL AS collected_s,
    NULL AS execution_s,
    cores,
    memory_bytes,
    disk_bytes,
    NULL AS input_files,
    NULL AS output_files
FROM worker
WHERE run_id = :run_id

ORDER BY worker ASC, record DESC, from_s ASC, lane ASC, task ASC;
