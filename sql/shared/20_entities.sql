-- Entities that are cheap enough to work out when they are read.

CREATE OR REPLACE VIEW task_file AS
SELECT DISTINCT
    run_id,
    task AS task_id,
    data AS file_id,
    kind = 'task.writes' AS is_output
FROM event
WHERE kind IN ('task.reads', 'task.writes');
COMMENT ON VIEW task_file IS 'One row per file that a task reads or is to write.';
COMMENT ON COLUMN task_file.run_id IS 'The run.';
COMMENT ON COLUMN task_file.task_id IS 'The task.';
COMMENT ON COLUMN task_file.file_id IS 'The file.';
COMMENT ON COLUMN task_file.is_output IS 'True if it writes the file, false if it reads it.';

CREATE OR REPLACE VIEW task_file_names AS
SELECT
    task_file.run_id,
    task_file.task_id,
    string_agg(file.name, ' ' ORDER BY file.name) FILTER (WHERE NOT task_file.is_output) AS input_files,
    string_agg(file.name, ' ' ORDER BY file.name) FILTER (WHERE task_file.is_output) AS output_files
FROM task_file
INNER JOIN file USING (run_id, file_id)
GROUP BY task_file.run_id, task_file.task_id;
COMMENT ON VIEW task_file_names IS 'One row per task that has files, with their names.';
COMMENT ON COLUMN task_file_names.run_id IS 'The run.';
COMMENT ON COLUMN task_file_names.task_id IS 'The task.';
COMMENT ON COLUMN task_file_names.input_files IS 'Those that it reads, separated by spaces.';
COMMENT ON COLUMN task_file_names.output_files IS 'Those that it is to write, separated by spaces.';

-- least() passes over nulls, so a phase ends at the first later step that was logged.
CREATE OR REPLACE VIEW attempt_phase AS
SELECT
    attempt.run_id,
    attempt.task_id,
    attempt.try,
    attempt.worker_id,
    phase.phase,
    phase.start_s,
    phase.end_s
FROM attempt
CROSS JOIN LATERAL (
    VALUES
    ('waiting', ready_s, least(dispatch_s, start_s, end_s, abort_s, collected_s, done_s)),
    ('committing', dispatch_s, coalesce(start_s, least(sent_s, end_s), dispatch_s)),
    (
        'sent',
        CASE WHEN start_s IS NULL THEN coalesce(sent_s, dispatch_s) END,
        least(end_s, reported_s, abort_s, collected_s, done_s)
    ),
    ('executing', start_s, least(end_s, abort_s, done_s)),
    ('retrieving', coalesce(end_s, reported_s), least(abort_s, done_s))
) AS phase (phase, start_s, end_s)
WHERE phase.start_s < coalesce(phase.end_s, 'infinity');
COMMENT ON VIEW attempt_phase IS
'One row per stretch of an attempt''s life. An attempt''s phases do not overlap.';
COMMENT ON COLUMN attempt_phase.run_id IS 'The run.';
COMMENT ON COLUMN attempt_phase.task_id IS 'The task.';
COMMENT ON COLUMN attempt_phase.try IS 'The attempt.';
COMMENT ON COLUMN attempt_phase.worker_id IS 'The attempt''s worker.';
COMMENT ON COLUMN attempt_phase.phase IS
'`waiting` in the queue; `committing`, from dispatch until its body starts; `executing`; '
'`retrieving`, from its body''s end until it is done; or `sent`, when it is on a worker that never '
'said when the body started.';
COMMENT ON COLUMN attempt_phase.start_s IS 'When the phase began.';
COMMENT ON COLUMN attempt_phase.end_s IS 'When it ended. Null if it is open where the log ends.';

CREATE OR REPLACE VIEW task_state_change AS
SELECT
    attempt_phase.run_id,
    task.role,
    attempt_phase.worker_id,
    change.time_s,
    attempt_phase.phase AS state,
    change.delta
FROM attempt_phase
INNER JOIN task USING (run_id, task_id)
CROSS JOIN LATERAL (
    VALUES (attempt_phase.start_s, 1), (attempt_phase.end_s, -1)
) AS change (time_s, delta)
WHERE change.time_s IS NOT NULL
UNION ALL
SELECT
    run_id,
    role,
    NULL,
    done_s,
    state,
    1
FROM task
WHERE done_s IS NOT NULL;
COMMENT ON VIEW task_state_change IS
'One row each time a task enters or leaves a state. A running sum of `delta` counts the tasks in it.';
COMMENT ON COLUMN task_state_change.run_id IS 'The run.';
COMMENT ON COLUMN task_state_change.role IS 'The task''s role.';
COMMENT ON COLUMN task_state_change.worker_id IS 'The attempt''s worker. Null for a final state.';
COMMENT ON COLUMN task_state_change.time_s IS 'When.';
COMMENT ON COLUMN task_state_change.state IS 'A phase of `attempt_phase`, or a final `task.state`.';
COMMENT ON COLUMN task_state_change.delta IS '1 on entering and -1 on leaving.';

CREATE OR REPLACE VIEW replica_change AS
SELECT
    replica.run_id,
    replica.file_id,
    replica.worker_id,
    change.time_s,
    change.delta,
    replica.size_bytes
FROM replica
INNER JOIN run USING (run_id)
CROSS JOIN LATERAL (VALUES (replica.add_s, 1), (replica.drop_s, -1)) AS change (time_s, delta)
WHERE change.time_s IS NOT NULL AND NOT run.notes ? 'removals';
COMMENT ON VIEW replica_change IS
'One row each time a replica comes or goes. Empty for a run whose logs omit removals, since every '
'replica would seem to stay until its worker left.';
COMMENT ON COLUMN replica_change.run_id IS 'The run.';
COMMENT ON COLUMN replica_change.file_id IS 'The file.';
COMMENT ON COLUMN replica_change.worker_id IS 'The worker.';
COMMENT ON COLUMN replica_change.time_s IS 'When.';
COMMENT ON COLUMN replica_change.delta IS '1 as it comes and -1 as it goes.';
COMMENT ON COLUMN replica_change.size_bytes IS 'The replica''s size.';

CREATE OR REPLACE VIEW worker_storage AS
SELECT
    run_id,
    worker_id,
    time_s,
    (sum(sum(delta)) OVER so_far)::bigint AS files,
    (sum(coalesce(sum(delta * size_bytes), 0)::bigint) OVER so_far)::bigint AS stored_bytes
FROM replica_change
GROUP BY run_id, worker_id, time_s
WINDOW so_far AS (PARTITION BY run_id, worker_id ORDER BY time_s);
COMMENT ON VIEW worker_storage IS 'One row each time the contents of a worker''s cache change.';
COMMENT ON COLUMN worker_storage.run_id IS 'The run.';
COMMENT ON COLUMN worker_storage.worker_id IS 'The worker.';
COMMENT ON COLUMN worker_storage.time_s IS 'When.';
COMMENT ON COLUMN worker_storage.files IS 'Files in the cache from then on.';
COMMENT ON COLUMN worker_storage.stored_bytes IS 'The sum of their sizes, where those are known.';
