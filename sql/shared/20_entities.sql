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

-- One sort of all the names takes a third of the time of one for each task.
CREATE OR REPLACE VIEW task_file_names AS
SELECT
    run_id,
    task_id,
    string_agg(name, ' ') FILTER (WHERE kind = 'task.reads') AS input_files,
    string_agg(name, ' ') FILTER (WHERE kind = 'task.writes') AS output_files
FROM (
    SELECT DISTINCT ON (event.run_id, event.task, file.name, kind)
        event.run_id, event.task AS task_id, file.name, kind
    FROM event
    INNER JOIN file ON event.run_id = file.run_id AND event.data = file.file_id
    WHERE kind IN ('task.reads', 'task.writes')
    ORDER BY event.run_id, event.task, file.name, kind
) AS sorted
GROUP BY run_id, task_id;
COMMENT ON VIEW task_file_names IS 'One row per task that has files, with their names.';
COMMENT ON COLUMN task_file_names.run_id IS 'The run.';
COMMENT ON COLUMN task_file_names.task_id IS 'The task.';
COMMENT ON COLUMN task_file_names.input_files IS 'Those that it reads, separated by spaces.';
COMMENT ON COLUMN task_file_names.output_files IS 'Those that it is to write, separated by spaces.';

CREATE OR REPLACE VIEW replica AS
SELECT
    event.run_id,
    event.data AS file_id,
    event.seq::integer AS copy,
    event.worker AS worker_id,
    seconds(event.time_ns - run.origin_ns) AS add_s,
    seconds(event.time_ns + event.dur_ns - run.origin_ns) AS drop_s,
    coalesce(event.value::bigint, file.size_bytes) AS size_bytes,
    event.task AS task_id
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN file ON event.run_id = file.run_id AND event.data = file.file_id
WHERE event.kind = 'replica';
COMMENT ON VIEW replica IS 'One row per stay of a file on a worker.';
COMMENT ON COLUMN replica.run_id IS 'The run.';
COMMENT ON COLUMN replica.file_id IS 'The file.';
COMMENT ON COLUMN replica.copy IS 'From 1 for each file, in order of arrival.';
COMMENT ON COLUMN replica.worker_id IS 'The worker.';
COMMENT ON COLUMN replica.add_s IS 'When it was there whole.';
COMMENT ON COLUMN replica.drop_s IS
'When it was removed or its worker left. Null if it is still there where the log ends.';
COMMENT ON COLUMN replica.size_bytes IS 'Its size.';
COMMENT ON COLUMN replica.task_id IS 'The task that made it there. Null if it was brought.';

CREATE OR REPLACE VIEW transfer AS
SELECT
    event.run_id,
    event.data AS file_id,
    seconds(event.time_ns - run.origin_ns) AS start_s,
    seconds(event.time_ns + event.dur_ns - run.origin_ns) AS end_s,
    event.value::bigint AS size_bytes,
    CASE WHEN sender.id IS NULL THEN event.peer END AS from_worker_id,
    CASE WHEN receiver.id IS NULL THEN event.worker END AS to_worker_id,
    event.task AS task_id,
    event.ref::integer AS try,
    CASE
        WHEN receiver.id IS NOT NULL THEN 'to_manager'
        WHEN sender.id IS NULL THEN 'between_workers'
        WHEN sender.value = 'manager' THEN 'from_manager'
        ELSE 'from_url'
    END AS route,
    coalesce(sender.value, receiver.value) AS endpoint,
    event.attrs ->> 'error' AS error
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS sender
    ON event.run_id = sender.run_id AND event.peer = sender.id AND sender.name = 'endpoint'
LEFT JOIN ident AS receiver
    ON event.run_id = receiver.run_id AND event.worker = receiver.id AND receiver.name = 'endpoint'
WHERE event.kind = 'transfer';
COMMENT ON VIEW transfer IS 'One row per try at moving a file over the network.';
COMMENT ON COLUMN transfer.run_id IS 'The run.';
COMMENT ON COLUMN transfer.file_id IS 'The file, if the logs say which.';
COMMENT ON COLUMN transfer.start_s IS 'When it was asked for.';
COMMENT ON COLUMN transfer.end_s IS
'When it arrived or failed. Null if in flight where the log ends.';
COMMENT ON COLUMN transfer.size_bytes IS
'Bytes moved, or that were to be moved if it did not arrive.';
COMMENT ON COLUMN transfer.from_worker_id IS
'The worker that it came from, if one did and is known.';
COMMENT ON COLUMN transfer.to_worker_id IS 'The worker that it went to, if it went to one.';
COMMENT ON COLUMN transfer.task_id IS 'The task for which the manager sent or fetched it.';
COMMENT ON COLUMN transfer.try IS 'The attempt of that task.';
COMMENT ON COLUMN transfer.route IS
'`from_manager`, `to_manager`, `between_workers` or `from_url`.';
COMMENT ON COLUMN transfer.endpoint IS
'The end that is no worker: `manager`, or a URL''s scheme and host.';
COMMENT ON COLUMN transfer.error IS 'Why it failed. Null if it did not.';

-- Citus sends a query to every shard if the planner has dropped a branch of a union in it. With
-- this, such a branch is skipped only when the query runs.
CREATE OR REPLACE FUNCTION unfolded(constant text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN now() IS NOT NULL THEN constant END;
COMMENT ON FUNCTION unfolded IS 'Internal: a text that the planner does not take for a constant.';

-- least() passes over nulls, so a phase ends at the first later step that was logged.
-- Here and below, unions and set-returning functions take a third of the time of
-- LATERAL (VALUES ...).
CREATE OR REPLACE VIEW attempt_phase AS
SELECT * FROM (
    SELECT
        run_id, task_id, try, worker_id, unfolded('preparing') AS phase,
        prepare_s AS start_s,
        least(ready_s, collected_s, done_s) AS end_s
    FROM attempt
    UNION ALL
    SELECT
        run_id, task_id, try, worker_id, unfolded('waiting'),
        ready_s,
        least(dispatch_s, start_s, end_s, abort_s, collected_s, done_s)
    FROM attempt
    UNION ALL
    SELECT
        run_id, task_id, try, worker_id,
        CASE WHEN requeue_s IS NULL THEN 'committing' ELSE 'executing' END,
        dispatch_s,
        coalesce(requeue_s, start_s, least(sent_s, end_s), dispatch_s)
    FROM attempt
    UNION ALL
    SELECT
        run_id, task_id, try, worker_id, unfolded('waiting'),
        requeue_s,
        least(resume_s, end_s, abort_s, done_s)
    FROM attempt
    UNION ALL
    SELECT
        run_id, task_id, try, worker_id, unfolded('sent'),
        CASE WHEN start_s IS NULL THEN coalesce(sent_s, dispatch_s) END,
        least(end_s, reported_s, abort_s, collected_s, done_s)
    FROM attempt
    UNION ALL
    SELECT
        run_id, task_id, try, worker_id, unfolded('executing'),
        CASE WHEN requeue_s IS NULL THEN start_s ELSE resume_s END,
        least(end_s, abort_s, done_s)
    FROM attempt
    UNION ALL
    SELECT
        run_id, task_id, try, worker_id, unfolded('retrieving'),
        coalesce(end_s, reported_s),
        CASE WHEN abort_s < reported_s THEN done_s ELSE least(abort_s, done_s) END
    FROM attempt
) AS phase
WHERE start_s < coalesce(end_s, 'infinity');
COMMENT ON VIEW attempt_phase IS
'One row per stretch of an attempt''s life. An attempt''s phases do not overlap.';
COMMENT ON COLUMN attempt_phase.run_id IS 'The run.';
COMMENT ON COLUMN attempt_phase.task_id IS 'The task.';
COMMENT ON COLUMN attempt_phase.try IS 'The attempt.';
COMMENT ON COLUMN attempt_phase.worker_id IS 'The attempt''s worker.';
COMMENT ON COLUMN attempt_phase.phase IS
'`preparing`, as in a PRE script; `waiting` in the queue, held or not; `committing`, from '
'dispatch until its body starts; `executing`;'
'`retrieving`, from its body''s end until it is done; or `sent`, when it is on a worker that never '
'said when the body started.';
COMMENT ON COLUMN attempt_phase.start_s IS 'When the phase began.';
COMMENT ON COLUMN attempt_phase.end_s IS 'When it ended. Null if it is open where the log ends.';

CREATE OR REPLACE VIEW task_state_change AS
SELECT
    run_id,
    role,
    worker_id,
    CASE WHEN delta = 1 THEN start_s ELSE end_s END AS time_s,
    phase AS state,
    delta
FROM (
    SELECT
        attempt_phase.*,
        task.role,
        generate_series(CASE WHEN attempt_phase.end_s IS NULL THEN 1 ELSE -1 END, 1, 2) AS delta
    FROM attempt_phase
    INNER JOIN task USING (run_id, task_id)
    WHERE attempt_phase.phase <> 'preparing'
) AS change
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
'One row each time a task enters or leaves a state. A running sum of `delta` counts the tasks in '
'it.';
COMMENT ON COLUMN task_state_change.run_id IS 'The run.';
COMMENT ON COLUMN task_state_change.role IS 'The task''s role.';
COMMENT ON COLUMN task_state_change.worker_id IS 'The attempt''s worker. Null for a final state.';
COMMENT ON COLUMN task_state_change.time_s IS 'When.';
COMMENT ON COLUMN task_state_change.state IS
'A phase of `attempt_phase` from `waiting` on, or a final `task.state`.';
COMMENT ON COLUMN task_state_change.delta IS '1 on entering and -1 on leaving.';

CREATE OR REPLACE VIEW replica_change AS
SELECT
    run_id,
    file_id,
    worker_id,
    CASE WHEN delta = 1 THEN add_s ELSE drop_s END AS time_s,
    delta,
    size_bytes
FROM (
    SELECT replica.*, generate_series(CASE WHEN drop_s IS NULL THEN 1 ELSE -1 END, 1, 2) AS delta
    FROM replica
    INNER JOIN run USING (run_id)
    WHERE add_s IS NOT NULL AND NOT run.notes ? 'removals'
) AS change;
COMMENT ON VIEW replica_change IS
'One row each time a replica comes or goes. Empty for a run whose logs omit removals, since every '
'replica would seem to stay until its worker left.';
COMMENT ON COLUMN replica_change.run_id IS 'The run.';
COMMENT ON COLUMN replica_change.file_id IS 'The file.';
COMMENT ON COLUMN replica_change.worker_id IS 'The worker.';
COMMENT ON COLUMN replica_change.time_s IS 'When.';
COMMENT ON COLUMN replica_change.delta IS '1 as it comes and -1 as it goes.';
COMMENT ON COLUMN replica_change.size_bytes IS 'The replica''s size.';

-- Floats hold whole numbers exactly up to 8 PiB, and their running sum is much faster than
-- bigint's.
CREATE OR REPLACE VIEW worker_storage AS
SELECT
    run_id,
    worker_id,
    time_s,
    sum(sum(delta)::integer) OVER so_far AS files,
    coalesce(sum(sum((delta * size_bytes)::double precision)) OVER so_far, 0)::bigint
    AS stored_bytes
FROM replica_change
GROUP BY run_id, worker_id, time_s
WINDOW so_far AS (PARTITION BY run_id, worker_id ORDER BY time_s ROWS UNBOUNDED PRECEDING);
COMMENT ON VIEW worker_storage IS 'One row each time the contents of a worker''s cache change.';
COMMENT ON COLUMN worker_storage.run_id IS 'The run.';
COMMENT ON COLUMN worker_storage.worker_id IS 'The worker.';
COMMENT ON COLUMN worker_storage.time_s IS 'When.';
COMMENT ON COLUMN worker_storage.files IS 'Files in the cache from then on.';
COMMENT ON COLUMN worker_storage.stored_bytes IS 'The sum of their sizes, where those are known.';

-- These four are phrased for the indexes of sql/migrations/0003_large_runs.sql.
CREATE OR REPLACE FUNCTION task_named(of_run integer, wanted text) RETURNS integer
LANGUAGE sql STABLE
AS $$
    SELECT task_id FROM task
    WHERE run_id = of_run AND task_id > 100000 AND left(name, 100) = left(wanted, 100)
        AND name = wanted
    UNION ALL
    SELECT task_id FROM task WHERE run_id = of_run AND task_id <= 100000 AND name = wanted
    LIMIT 1
$$;
COMMENT ON FUNCTION task_named IS 'The `task_id` of a task, found quickly in a run of any size.';

CREATE OR REPLACE FUNCTION task_children(of_run integer, of_task integer) RETURNS integer[]
LANGUAGE sql STABLE
AS $$
    SELECT array_agg(child_id) FROM (
        SELECT child_id FROM edge
        WHERE run_id = of_run AND child_id > 100000 AND parent_id = of_task
        UNION ALL
        SELECT child_id FROM edge
        WHERE run_id = of_run AND child_id <= 100000 AND parent_id = of_task
    ) AS child
$$;
COMMENT ON FUNCTION task_children IS 'Likewise, the `task_id`s of its children.';

CREATE OR REPLACE FUNCTION task_uses_file(of_run integer, of_task integer, of_file integer)
RETURNS boolean
LANGUAGE sql STABLE
AS $$
    SELECT count(*) > 0 FROM event
    WHERE
        run_id = of_run AND kind IN ('task.reads', 'task.writes')
        AND task / 256 = of_task / 256 AND task = of_task AND data = of_file
$$;
COMMENT ON FUNCTION task_uses_file IS 'Whether it reads or is to write a file.';

CREATE OR REPLACE FUNCTION events_naming(of_run integer, of_ident integer) RETURNS SETOF event
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    -- In these, a task can stand only in the column `task`.
    plain CONSTANT event_kind[] := enum_range('attempt.prepare', 'attempt.step'::event_kind)
        || '{task.def, task.reads, task.writes, file.def, replica, transfer}';
    others CONSTANT event_kind[] := ARRAY(
        SELECT unnest(enum_range(NULL::event_kind)) EXCEPT SELECT unnest(plain)
    );
BEGIN
    IF NOT EXISTS (SELECT FROM task WHERE run_id = of_run AND task_id = of_ident) THEN
        RETURN QUERY
        SELECT * FROM event WHERE run_id = of_run AND of_ident IN (task, worker, data, peer);
        RETURN;
    END IF;
    RETURN QUERY
    SELECT * FROM event
    WHERE run_id = of_run AND kind = ANY(plain) AND task / 256 = of_ident / 256 AND task = of_ident;
    RETURN QUERY
    SELECT * FROM event
    WHERE run_id = of_run AND kind = ANY(others) AND of_ident IN (task, worker, data, peer);
    RETURN QUERY
    SELECT * FROM event
    WHERE run_id = of_run AND kind IS NULL AND of_ident IN (task, worker, data, peer);
END
$$;
COMMENT ON FUNCTION events_naming IS
'The rows of `event` that name an ident. For a task it is quick in a run of any size.';

CREATE OR REPLACE FUNCTION events_about(of_run integer, of_ident integer)
RETURNS TABLE (
    time_s double precision, event text, kind event_kind, duration_s double precision, about text,
    value double precision, attrs jsonb, log text, line integer
)
LANGUAGE sql STABLE SET enable_nestloop = on
AS $$
    SELECT
        seconds(time_ns - (SELECT origin_ns FROM run WHERE run_id = of_run)),
        event.name,
        kind,
        seconds(dur_ns),
        (
            SELECT string_agg(ident.name || ' ' || ident.value, ', ')
            FROM ident
            WHERE
                run_id = of_run AND ident.id = ANY(ARRAY[task, worker, data, peer])
                AND ident.id <> of_ident
        ),
        value,
        coalesce(pairs, attrs),
        (SELECT ident.value FROM ident WHERE run_id = of_run AND ident.id = file),
        line
    FROM events_naming(of_run, of_ident) AS event
    ORDER BY time_ns NULLS FIRST, id
$$;
COMMENT ON FUNCTION events_about IS
'The events that name a `task_id`, `worker_id` or `file_id`, in order, with their log and line.';
