-- ---
-- needs: [entities/step, lib/util/time]
-- ---
CREATE OR REPLACE VIEW invocation AS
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
COMMENT ON VIEW invocation IS
'One row per program that an attempt ran, counted as pegasus-statistics does: each kickstart '
'record, or if it has none, the attempt itself once it has ended.';
COMMENT ON COLUMN invocation.run_id IS 'The run.';
COMMENT ON COLUMN invocation.task_id IS 'The task.';
COMMENT ON COLUMN invocation.try IS 'The attempt.';
COMMENT ON COLUMN invocation.is_recorded IS 'Whether there is a kickstart record.';
COMMENT ON COLUMN invocation.program IS 'The transformation, or else the task''s category.';
COMMENT ON COLUMN invocation.subtask IS 'The user''s task that it is. Null for a staging job.';
COMMENT ON COLUMN invocation.duration_s IS
'With no record, from the last start to the end or removal, and 0 if it never started.';
COMMENT ON COLUMN invocation.multiplier IS 'The cores by which Pegasus multiplies the duration.';
COMMENT ON COLUMN invocation.exit_code IS 'As in `step`, and -1 for a job that was removed.';
COMMENT ON COLUMN invocation.cpu_s IS 'User and system time.';
COMMENT ON COLUMN invocation.memory_bytes IS 'Largest resident size.';
COMMENT ON COLUMN invocation.host IS 'As its kickstart record gives it.';
COMMENT ON COLUMN invocation.is_workflow IS 'Whether its task runs a sub-workflow.';
