-- ---
-- needs: [entities/step, lib/util/time]
-- public: [invocation]
-- ---

-- One row per program that an attempt ran, counted as pegasus-statistics does: each kickstart
-- record, or if it has none, the attempt itself once it has ended.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   try: The attempt.
--   is_recorded: Whether there is a kickstart record.
--   program: The transformation, or else the task's category.
--   subtask: The user's task that it is. Null for a staging job.
--   duration_s: With no record, from the last start to the end or removal, and 0 if it never
--     started.
--   multiplier: The cores by which Pegasus multiplies the duration.
--   exit_code: As in `step`, and -1 for a job that was removed.
--   cpu_s: User and system time.
--   memory_bytes: Largest resident size.
--   host: As its kickstart record gives it.
--   is_workflow: Whether its task runs a sub-workflow.
CREATE VIEW invocation AS
SELECT
    attempt.run_id,
    attempt.task_id,
    attempt.try,
    step.type IS NOT NULL AS is_recorded,
    coalesce(step.program, task.category) AS program,
    CASE
        WHEN step.type IS NOT NULL THEN step.subtask
        WHEN (task.attrs -> 'subtasks')::integer > 0 THEN task.name
    END AS subtask,
    coalesce(
        step.duration_s,
        elapsed(attempt.start_s, coalesce(attempt.end_s, attempt.abort_s)),
        0
    ) AS duration_s,
    coalesce((task.attrs -> 'multiplier')::integer, 1) AS multiplier,
    CASE
        WHEN step.type IS NOT NULL THEN step.exit_code
        WHEN attempt.end_s IS NULL THEN -1
        ELSE attempt.exit_code
    END AS exit_code,
    step.cpu_s,
    step.memory_bytes,
    step.host,
    coalesce(task.attrs ->> 'type' IN ('dax', 'dag'), FALSE) AS is_workflow
FROM attempt
INNER JOIN task USING (run_id, task_id)
LEFT JOIN step
    ON attempt.run_id = step.run_id AND attempt.task_id = step.task_id AND attempt.try = step.try
        AND step.type = 'invocation'
WHERE step.type IS NOT NULL OR coalesce(attempt.end_s, attempt.abort_s) IS NOT NULL;
