-- ---
-- needs: [lib/util/time]
-- public: [events_naming, events_about]
-- stored: [store_file_events]
-- ---

-- Whether the index event_of_file_idx has a file's events. It spares a small run by leaving out the
-- first files, whose events a large run has copied instead.
--
-- Arguments:
--   file_id: The file's id.
CREATE FUNCTION is_indexed_file(file_id integer) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN file_id > 100000;

-- Whether the events of a kind declare, use, keep or move a file. That index has only those.
--
-- Arguments:
--   kind: The kind.
CREATE FUNCTION is_about_file(kind event_kind) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN kind IN ('task.reads', 'task.writes', 'file.def', 'replica', 'transfer');

-- The events about a file.
--
-- Arguments:
--   of_run: The run's id.
--   of_file: The file's id.
CREATE FUNCTION file_events(of_run integer, of_file integer) RETURNS SETOF event
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT * FROM event -- noqa: L044
    WHERE
        run_id = of_run AND is_about_file(kind) AND is_indexed_file(data)
        AND data / 64 = of_file / 64 AND data = of_file
    UNION ALL
    SELECT * FROM event
    WHERE
        run_id = of_run AND is_about_file(kind) AND NOT is_indexed_file(of_file) AND data = of_file
        AND NOT EXISTS (SELECT FROM listed_file_event WHERE run_id = of_run)
    UNION ALL
    SELECT * FROM listed_file_event WHERE run_id = of_run AND data = of_file;
END;

-- Copies the events about the files that the index leaves out.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION store_file_events(of_run integer) RETURNS void
LANGUAGE plpgsql
AS $$
BEGIN
    INSERT INTO listed_file_event
    SELECT * FROM event WHERE run_id = of_run AND is_about_file(kind) AND NOT is_indexed_file(data);
END
$$;

-- The rows of `event` that refer to an ident. For a task or a file, this is quick in a run of any
-- size.
--
-- Example: SELECT * FROM events_naming(1, task_named(1, '1'))
--
-- Arguments:
--   of_run: The run's id.
--   of_ident: A `task_id`, `worker_id` or `file_id`.
--   with_work: For a worker, whether to include the events of its attempts, replicas and transfers.
CREATE FUNCTION events_naming(of_run integer, of_ident integer, with_work boolean DEFAULT TRUE)
RETURNS SETOF event
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    -- In these, a task can stand only in the column `task`, and a file only in `data`.
    plain CONSTANT event_kind[] := ARRAY(
        SELECT kind FROM unnest(enum_range(NULL::event_kind)) AS kind WHERE kind::text LIKE 'attempt.%'
    ) || '{task.def, task.reads, task.writes, file.def, replica, transfer}';
    others CONSTANT event_kind[] := ARRAY(
        SELECT unnest(enum_range(NULL::event_kind)) EXCEPT SELECT unnest(plain)
    );
BEGIN
    IF EXISTS (SELECT FROM task WHERE run_id = of_run AND task_id = of_ident) THEN
        RETURN QUERY
        SELECT * FROM event
        WHERE
            run_id = of_run AND kind = ANY(plain) AND task / 256 = of_ident / 256
            AND task = of_ident;
    ELSIF EXISTS (SELECT FROM file WHERE run_id = of_run AND file_id = of_ident) THEN
        RETURN QUERY SELECT * FROM file_events(of_run, of_ident);
    ELSIF with_work THEN
        RETURN QUERY
        SELECT * FROM event
        WHERE run_id = of_run AND kind = ANY(plain) AND of_ident IN (task, worker, data, peer);
    END IF;
    RETURN QUERY
    SELECT * FROM event
    WHERE run_id = of_run AND kind = ANY(others) AND of_ident IN (task, worker, data, peer);
    RETURN QUERY
    SELECT * FROM event
    WHERE run_id = of_run AND kind IS NULL AND of_ident IN (task, worker, data, peer);
END
$$;

-- The events that refer to a task, a worker or a file, in order, each with the log line that it
-- came from.
--
-- Example: SELECT * FROM events_about(1, task_named(1, '1'))
--
-- Arguments:
--   of_run: The run's id.
--   of_ident: A `task_id`, `worker_id` or `file_id`.
--
-- Columns:
--   time_s: When it happened.
--   event: Its name in the log.
--   kind: What it means.
--   duration_s: How long it lasted.
--   about: The other idents that it refers to.
--   value: Its number, if it has one.
--   attrs: Its other facts.
--   log: The file that it came from.
--   line: The line of that file.
--   with_work: For a worker, whether to include the events of its attempts, replicas and transfers.
CREATE FUNCTION events_about(of_run integer, of_ident integer, with_work boolean DEFAULT TRUE)
RETURNS TABLE (
    time_s double precision, event text, kind event_kind, duration_s double precision, about text,
    value double precision, attrs jsonb, log text, line integer
)
LANGUAGE sql STABLE PARALLEL RESTRICTED SET enable_nestloop = on
BEGIN ATOMIC
    SELECT
        seconds(time_ns - (SELECT origin_ns FROM run WHERE run_id = of_run)),
        event.name,
        kind,
        seconds(dur_ns),
        (
            SELECT string_agg(ident.name || ' ' || ident.value, ', ')
            FROM ident
            WHERE
                run_id = of_run AND ident.id = any(ARRAY[task, worker, data, peer])
                AND ident.id != of_ident
        ),
        value,
        coalesce(pairs, attrs),
        (SELECT ident.value FROM ident WHERE run_id = of_run AND ident.id = file),
        line
    FROM events_naming(of_run, of_ident, with_work) AS event
    ORDER BY time_ns NULLS FIRST, id;
END;
