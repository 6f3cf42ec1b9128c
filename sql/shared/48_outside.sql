-- For other tools: rows that can be read with no join, with names and dates.

CREATE OR REPLACE FUNCTION instant(started_at timestamptz, s float8) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE
RETURN started_at + make_interval(secs => s);
COMMENT ON FUNCTION instant IS 'A time in seconds as a date, given its run''s `started_at`.';

CREATE OR REPLACE VIEW named_event AS
SELECT
    run.run_id, run.name AS run,
    instant(started_at, seconds(time_ns - origin_ns)) AS at,
    seconds(time_ns - origin_ns) AS time_s, seconds(dur_ns) AS duration_s,
    event.name, kind, task.value AS task, worker.value AS worker, data.value AS data,
    peer.value AS peer, seq, event.value, attrs, log.value AS log, line
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS task ON event.run_id = task.run_id AND event.task = task.id
LEFT JOIN ident AS worker ON event.run_id = worker.run_id AND event.worker = worker.id
LEFT JOIN ident AS data ON event.run_id = data.run_id AND event.data = data.id
LEFT JOIN ident AS peer ON event.run_id = peer.run_id AND event.peer = peer.id
LEFT JOIN ident AS log ON event.run_id = log.run_id AND event.file = log.id;
COMMENT ON VIEW named_event IS '`event`, with names in place of ids.';

CREATE OR REPLACE VIEW dated_task AS
SELECT
    run_id, run.name AS run, task.name AS task, category, role, task.state, tries,
    instant(started_at, done_s) AS done_at
FROM task INNER JOIN run USING (run_id);

CREATE OR REPLACE VIEW dated_attempt AS
SELECT
    run_id, run.name AS run, task.name AS task, category, try, worker.name AS worker, host,
    instant(started_at, ready_s) AS ready_at, instant(started_at, dispatch_s) AS dispatch_at,
    instant(started_at, start_s) AS start_at, instant(started_at, end_s) AS end_at,
    instant(started_at, attempt.done_s) AS done_at, execution_s, attempt.outcome, exit_code
FROM attempt
INNER JOIN run USING (run_id)
INNER JOIN task USING (run_id, task_id)
LEFT JOIN worker USING (run_id, worker_id);

CREATE OR REPLACE VIEW dated_worker AS
SELECT
    run_id, run.name AS run, worker.name AS worker, host, cores,
    instant(started_at, from_s) AS from_at, instant(started_at, to_s) AS to_at, leave_reason
FROM worker INNER JOIN run USING (run_id);

CREATE OR REPLACE VIEW dated_transfer AS
SELECT
    run_id, run.name AS run, file.name AS file, route, transfer.size_bytes,
    instant(started_at, start_s) AS start_at, instant(started_at, end_s) AS end_at, error
FROM transfer INNER JOIN run USING (run_id) LEFT JOIN file USING (run_id, file_id);

CREATE OR REPLACE VIEW dated_activity AS
SELECT
    run_id, run.name AS run, worker, activity.name, operator,
    instant(started_at, start_s) AS start_at, duration_s
FROM activity INNER JOIN run USING (run_id) INNER JOIN lane USING (run_id, lane_id);

DO $$
DECLARE
    own record;
BEGIN
    FOR own IN
        SELECT relname, attname, replace(substr(relname, 7), 'named_', '') AS entity
        FROM pg_class INNER JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = 'public'::regnamespace AND relname IN (
            'named_event', 'dated_task', 'dated_attempt', 'dated_worker', 'dated_transfer',
            'dated_activity'
        )
    LOOP
        IF own.relname <> 'named_event' THEN
            EXECUTE format('COMMENT ON VIEW %I IS %L', own.relname, format(
                '`%s`, with names and dates. A run whose clock is relative has no dates.',
                own.entity
            ));
        END IF;
        EXECUTE format('COMMENT ON COLUMN %I.%I IS %L', own.relname, own.attname, CASE
            WHEN own.attname IN ('run', 'task', 'worker', 'file', 'data', 'peer', 'log')
                THEN 'Its name.'
            WHEN own.attname = 'at' THEN 'Its time as a date.'
            WHEN own.attname LIKE '%\_at' THEN format('`%s_s` as a date.', left(own.attname, -3))
            WHEN own.attname IN ('time_s', 'duration_s') THEN 'In seconds.'
            WHEN own.attname IN ('category', 'host') THEN format('Its %s.', own.attname)
            ELSE format('As in `%s`.', own.entity)
        END);
    END LOOP;
END
$$;
