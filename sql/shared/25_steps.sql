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

CREATE OR REPLACE VIEW attempt_trouble AS
SELECT
    run_id,
    task_id,
    try,
    count(*) FILTER (WHERE type = 'hold') AS holds,
    bool_or(type = 'hold' AND duration_s IS NULL) AS is_held,
    max(start_s) FILTER (WHERE type = 'hold') AS held_s,
    count(*) FILTER (WHERE type = 'cut_off') AS cut_offs,
    sum(duration_s) FILTER (WHERE type IN ('hold', 'cut_off')) AS paused_s,
    sum(duration_s) FILTER (WHERE type = 'invocation') AS failed_programs_s,
    coalesce(
        string_agg(DISTINCT detail, '; ') FILTER (WHERE type = 'hold'),
        string_agg(DISTINCT fault, '; ') FILTER (WHERE type IN ('invocation', 'process')),
        string_agg(DISTINCT detail, '; ') FILTER (WHERE type = 'cut_off'),
        string_agg(DISTINCT fault, '; ') FILTER (WHERE type = 'pre_script')
    ) AS cause
FROM step
CROSS JOIN LATERAL (
    SELECT
        coalesce(program, type || coalesce(' ' || ordinal, ''))
        || CASE
            WHEN exit_code > 0 THEN ' exited with ' || exit_code
            WHEN exit_code < -1 THEN ' was ended by signal ' || -exit_code
            ELSE ' failed'
        END
        || coalesce(' (' || detail || ')', '') AS fault
) AS told
WHERE type IN ('hold', 'cut_off') OR (has_failed AND type <> 'post_script')
GROUP BY run_id, task_id, try;
COMMENT ON VIEW attempt_trouble IS
'One row per attempt that was held or evicted, or in which a program or a PRE script failed.';
COMMENT ON COLUMN attempt_trouble.run_id IS 'The run.';
COMMENT ON COLUMN attempt_trouble.task_id IS 'The task.';
COMMENT ON COLUMN attempt_trouble.try IS 'The attempt.';
COMMENT ON COLUMN attempt_trouble.holds IS 'How often it was held.';
COMMENT ON COLUMN attempt_trouble.is_held IS 'Whether it is held where the log ends.';
COMMENT ON COLUMN attempt_trouble.held_s IS 'When it was last held.';
COMMENT ON COLUMN attempt_trouble.cut_offs IS
'How often a hold or an eviction ended its execution.';
COMMENT ON COLUMN attempt_trouble.paused_s IS 'Time in those executions, and in holds that ended.';
COMMENT ON COLUMN attempt_trouble.failed_programs_s IS 'Time in invocations that failed.';
COMMENT ON COLUMN attempt_trouble.cause IS 'The reasons for its holds, or else what failed.';

CREATE OR REPLACE VIEW session AS
SELECT
    run_id,
    row_number() OVER (PARTITION BY run_id ORDER BY time_ns, id)::integer AS session,
    seconds(time_ns - origin_ns) AS start_s,
    CASE WHEN next_kind = 'engine.stop' THEN seconds(next_ns - origin_ns) END AS stop_s,
    CASE WHEN next_kind = 'engine.stop' THEN next_value::integer END AS exit_code
FROM (
    SELECT
        run_id,
        id,
        kind,
        time_ns,
        lead(kind) OVER in_order AS next_kind,
        lead(time_ns) OVER in_order AS next_ns,
        lead(value) OVER in_order AS next_value
    FROM event
    WHERE kind IN ('engine.start', 'engine.stop')
    WINDOW in_order AS (PARTITION BY run_id ORDER BY time_ns, id)
) AS engine
INNER JOIN run USING (run_id)
WHERE kind = 'engine.start';
COMMENT ON VIEW session IS 'One row per start of a run''s engine. A rescue run is a further one.';
COMMENT ON COLUMN session.run_id IS 'The run.';
COMMENT ON COLUMN session.session IS 'From 1.';
COMMENT ON COLUMN session.start_s IS 'When the engine started.';
COMMENT ON COLUMN session.stop_s IS 'When it stopped. Null if that is not logged.';
COMMENT ON COLUMN session.exit_code IS 'The engine''s own.';

CREATE OR REPLACE FUNCTION run_family(of_run integer, with_subs boolean DEFAULT TRUE)
RETURNS integer[]
LANGUAGE sql STABLE SET enable_nestloop = on
AS $$
    WITH RECURSIVE family (run_id) AS (
        SELECT of_run
        UNION
        SELECT run.run_id FROM run INNER JOIN family ON run.parent_run_id = family.run_id
        WHERE with_subs
    )

    SELECT array_agg(run_id) FROM family
$$;
COMMENT ON FUNCTION run_family IS 'The ids of a run and of all its sub-workflows that are stored.';

-- A condition on several runs does not reach through a view's joins, as one on a single run does.
CREATE OR REPLACE FUNCTION invocations_of(run_ids integer[]) RETURNS SETOF invocation
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    id integer;
BEGIN
    FOREACH id IN ARRAY run_ids LOOP
        RETURN QUERY SELECT * FROM invocation WHERE run_id = id;
    END LOOP;
END
$$;
COMMENT ON FUNCTION invocations_of IS 'The rows of `invocation` for several runs, read run by run.';

CREATE OR REPLACE FUNCTION steps_of(run_ids integer[]) RETURNS SETOF step
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    id integer;
BEGIN
    FOREACH id IN ARRAY run_ids LOOP
        RETURN QUERY SELECT * FROM step WHERE run_id = id;
    END LOOP;
END
$$;
COMMENT ON FUNCTION steps_of IS 'The same for `step`.';

CREATE OR REPLACE VIEW attempt_cause AS
WITH lost_input AS NOT MATERIALIZED (
    SELECT
        attempt.run_id,
        attempt.task_id,
        attempt.try,
        string_agg(DISTINCT 'an input did not arrive: ' || transfer.error, '; ') AS cause
    FROM attempt
    INNER JOIN transfer
        ON attempt.run_id = transfer.run_id AND attempt.worker_id = transfer.to_worker_id
        AND transfer.end_s BETWEEN attempt.dispatch_s - 0.01 AND attempt.done_s
    WHERE
        attempt.outcome = 'failed' AND transfer.error IS NOT NULL
        AND task_uses_file(attempt.run_id, attempt.task_id, transfer.file_id)
    GROUP BY attempt.run_id, attempt.task_id, attempt.try
)

SELECT
    run_id,
    task_id,
    try,
    coalesce(
        attempt.reason,
        CASE
            WHEN trouble.holds > 0 THEN 'HELD'
            WHEN trouble.cut_offs > 0 THEN 'EVICTED'
            WHEN trouble.run_id IS NOT NULL THEN 'PROGRAM_FAILED'
            WHEN attempt.abort_s IS NOT NULL THEN 'REMOVED'
            ELSE 'NONZERO_EXIT'
        END
    ) AS reason,
    coalesce(
        trouble.cause,
        attempt.attrs ->> 'detail',
        lost_input.cause,
        CASE
            WHEN attempt.outcome = 'lost' AND worker.leave_s <= attempt.done_s
                THEN 'its worker left' || coalesce(': ' || worker.leave_detail, '')
        END
    ) AS cause,
    CASE
        WHEN attempt.outcome = 'lost' THEN 'lost_worker'
        WHEN trouble.holds > 0 THEN 'hold'
        WHEN lost_input.cause IS NOT NULL THEN 'transfer'
        ELSE 'failure'
    END AS kind,
    CASE
        WHEN attempt.outcome IN ('failed', 'lost') OR trouble.run_id IS NULL
            THEN elapsed(coalesce(dispatch_s, start_s, prepare_s, ready_s), done_s)
        ELSE elapsed(
            0,
            coalesce(trouble.paused_s, 0) + coalesce(trouble.failed_programs_s, 0)
            + CASE WHEN trouble.is_held THEN run.makespan_s - trouble.held_s ELSE 0 END
        )
    END AS lost_s
FROM attempt
INNER JOIN run USING (run_id)
LEFT JOIN attempt_trouble AS trouble USING (run_id, task_id, try)
LEFT JOIN lost_input USING (run_id, task_id, try)
LEFT JOIN worker USING (run_id, worker_id)
WHERE
    attempt.outcome IN ('failed', 'lost')
    OR trouble.run_id IS NOT NULL
    OR (attempt.outcome = 'succeeded' AND (attempt.exit_code <> 0 OR attempt.abort_s IS NOT NULL));
COMMENT ON VIEW attempt_cause IS
'One row per attempt in which something went wrong, whether or not it failed in the end.';
COMMENT ON COLUMN attempt_cause.run_id IS 'The run.';
COMMENT ON COLUMN attempt_cause.task_id IS 'The task.';
COMMENT ON COLUMN attempt_cause.try IS 'The attempt.';
COMMENT ON COLUMN attempt_cause.reason IS 'In a word, such as `NONZERO_EXIT` or `HELD`.';
COMMENT ON COLUMN attempt_cause.cause IS 'In the logs'' own words, where they have any.';
COMMENT ON COLUMN attempt_cause.kind IS '`lost_worker`, `hold`, `transfer` or any other `failure`.';
COMMENT ON COLUMN attempt_cause.lost_s IS
'From dispatch until it was given up, or if it was not, the time in holds, in executions that were '
'cut off and in programs that failed.';
