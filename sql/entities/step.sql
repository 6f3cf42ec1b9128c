-- ---
-- needs: [lib/util/time]
-- ---
-- What happens inside an attempt, and around a run.

CREATE OR REPLACE VIEW step AS
SELECT
    event.run_id,
    event.task AS task_id,
    event.seq::integer AS try,
    type.value AS type,
    event.ref::integer AS ordinal,
    program.value AS program,
    seconds(event.time_ns - run.origin_ns) AS start_s,
    seconds(event.dur_ns) AS duration_s,
    event.value::integer AS exit_code,
    coalesce(event.value <> 0, event.attrs ? 'failed', FALSE) AS has_failed,
    (event.attrs -> 'cpu_s')::double precision AS cpu_s,
    (event.attrs -> 'memory_bytes')::bigint AS memory_bytes,
    event.attrs ->> 'subtask' AS subtask,
    event.attrs ->> 'host' AS host,
    event.attrs ->> 'detail' AS detail,
    event.file,
    event.line
FROM event
INNER JOIN run ON event.run_id = run.run_id
INNER JOIN ident AS type
    ON event.run_id = type.run_id AND event.peer = type.id AND type.name = 'step'
LEFT JOIN ident AS program
    ON event.run_id = program.run_id AND event.data = program.id AND program.name = 'program'
WHERE event.kind = 'attempt.step';
COMMENT ON VIEW step IS 'One row per program, script or pause within an attempt.';
COMMENT ON COLUMN step.run_id IS 'The run.';
COMMENT ON COLUMN step.task_id IS 'The task.';
COMMENT ON COLUMN step.try IS 'The attempt.';
COMMENT ON COLUMN step.type IS
'`invocation` for a kickstart record; `cluster` for a clustered job''s summary; `pre_script`; '
'`post_script`; `process` for each job of a `queue N`; `hold`; `cut_off` for an execution that a '
'hold or an eviction ended.';
COMMENT ON COLUMN step.ordinal IS 'Of an invocation in its file, from 1. Of a process, its number.';
COMMENT ON COLUMN step.program IS 'Pegasus''s transformation, `dagman::pre` or `dagman::post`.';
COMMENT ON COLUMN step.start_s IS 'When it began. An invocation''s is on its host''s clock.';
COMMENT ON COLUMN step.duration_s IS 'Null while it is open. An invocation''s is its main job''s.';
COMMENT ON COLUMN step.exit_code IS
'Minus the signal if one ended it, and -1 if it could not start.';
COMMENT ON COLUMN step.has_failed IS 'Whether it is known to have failed.';
COMMENT ON COLUMN step.cpu_s IS 'User and system time.';
COMMENT ON COLUMN step.memory_bytes IS 'Largest resident size.';
COMMENT ON COLUMN step.subtask IS 'The id of the user''s task that it is, in Pegasus.';
COMMENT ON COLUMN step.host IS 'As its kickstart record gives it.';
COMMENT ON COLUMN step.detail IS 'The reason for a hold or an eviction, or the name of a signal.';
COMMENT ON COLUMN step.file IS 'The `ident.id` of the log file that it comes from.';
COMMENT ON COLUMN step.line IS 'Its line in that file.';
