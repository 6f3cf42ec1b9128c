-- ---
-- needs: [lib/util/time]
-- public: [events_naming, events_about]
-- ---

-- The rows of `event` that refer to an ident. For a task, this is quick in a run of any size.
--
-- Example: SELECT * FROM events_naming(1, task_named(1, '1'))
--
-- Arguments:
--   of_run: The run's id.
--   of_ident: A `task_id`, `worker_id` or `file_id`.
CREATE FUNCTION events_naming(of_run integer, of_ident integer) RETURNS SETOF event
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    -- In these, a task can stand only in the column `task`.
    plain CONSTANT event_kind[] := ARRAY(
        SELECT kind FROM unnest(enum_range(NULL::event_kind)) AS kind WHERE kind::text LIKE 'attempt.%'
    ) || '{task.def, task.reads, task.writes, file.def, replica, transfer}';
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
CREATE FUNCTION events_about(of_run integer, of_ident integer)
RETURNS TABLE (
    time_s double precision, event text, kind event_kind, duration_s double precision, about text,
    value double precision, attrs jsonb, log text, line integer
)
LANGUAGE sql STABLE SET enable_nestloop = on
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
    FROM events_naming(of_run, of_ident) AS event
    ORDER BY time_ns NULLS FIRST, id;
END;
