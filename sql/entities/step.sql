-- ---
-- needs: [lib/util/time]
-- public: [step]
-- ---

-- What happens inside an attempt, and around a run.

-- One row per program, script or pause within an attempt.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   try: The attempt.
--   type: `invocation` for a kickstart record; `cluster` for a clustered job's summary;
--     `pre_script`; `post_script`; `process` for each job of a `queue N`; `hold`; `cut_off` for an
--     execution that a hold or an eviction ended.
--   ordinal: Of an invocation in its file, from 1. Of a process, its number.
--   program: Pegasus's transformation, `dagman::pre` or `dagman::post`.
--   start_s: When it began. An invocation's is on its host's clock.
--   duration_s: Null while it is open. An invocation's is its main job's.
--   exit_code: Minus the signal if one ended it, and -1 if it could not start.
--   has_failed: Whether it is known to have failed.
--   cpu_s: User and system time.
--   memory_bytes: Largest resident size.
--   subtask: The id of the user's task that it is, in Pegasus.
--   host: As its kickstart record gives it.
--   detail: The reason for a hold or an eviction, or the name of a signal.
--   file: The `ident.id` of the log file that it comes from.
--   line: Its line in that file.
CREATE VIEW step AS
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
    coalesce(event.value != 0, event.attrs ? 'failed', FALSE) AS has_failed,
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
