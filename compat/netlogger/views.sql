-- NetLogger's three tables. Classic queries join them with no run, so ids are unique across runs.
-- A run from BP files shows its lines. Any other shows the events that stand in its logs.

-- One row per line of a BP file, or per event of another log.
--
-- Columns:
--   id: Unique across runs.
--   time: Seconds since 1970.
--   name: The event's name, less a final `.start` or `.end`.
--   startend: 0 for `.start`, 1 for `.end`, and else 2.
--   level: As the line gives it.
--   run_id: The run.
CREATE VIEW netlogger.event AS
SELECT
    (run_id::bigint << 32) + id AS id,
    coalesce((attrs ->> 'ts_ns')::bigint, time_ns) / 1000 / 1e6::double precision AS time,
    CASE
        WHEN name LIKE '%.start' THEN left(name, -6)
        WHEN name LIKE '%.end' THEN left(name, -4)
        ELSE name
    END AS name,
    CASE WHEN name LIKE '%.start' THEN 0 WHEN name LIKE '%.end' THEN 1 ELSE 2 END AS startend,
    pairs ->> 'level' AS level,
    run_id
FROM public.event
WHERE pairs IS NOT NULL OR name NOT LIKE 'runsilo.%';

-- One row per pair whose name ends in `.id`, or per thing that an event of another log names.
--
-- Columns:
--   e_id: The event's `id`.
--   name: The pair's name less `.id`, such as `comp.parent`.
--   value: Its value.
--   run_id: The run.
CREATE VIEW netlogger.ident AS
SELECT
    (event.run_id::bigint << 32) + event.id AS e_id,
    left(pair.key, -3) AS name,
    pair.value,
    event.run_id
FROM public.event
CROSS JOIN LATERAL jsonb_each_text(coalesce(event.pairs, event.attrs)) AS pair
WHERE pair.key LIKE '%.id' AND (event.pairs IS NOT NULL OR event.name NOT LIKE 'runsilo.%')
UNION ALL
SELECT
    (event.run_id::bigint << 32) + event.id,
    CASE
        WHEN ident.name != 'task' OR run.system NOT IN ('dagman', 'pegasus') THEN ident.name
        WHEN event.kind IS DISTINCT FROM 'task.edge' THEN 'comp'
        WHEN slot.is_peer THEN 'comp.parent'
        ELSE 'comp.child'
    END,
    ident.value,
    event.run_id
FROM public.event
INNER JOIN public.run ON event.run_id = run.run_id
CROSS JOIN LATERAL unnest(
    ARRAY[event.task, event.worker, event.data, event.peer], '{f,f,f,t}'::boolean[]
) AS slot (id, is_peer)
INNER JOIN public.ident ON event.run_id = ident.run_id AND slot.id = ident.id
WHERE event.pairs IS NULL AND event.name NOT LIKE 'runsilo.%'
UNION ALL
SELECT
    (event.run_id::bigint << 32) + event.id,
    'p',
    run.tags ->> 'p.id',
    event.run_id
FROM public.event
INNER JOIN public.run ON event.run_id = run.run_id
WHERE run.tags ? 'p.id' AND event.pairs IS NULL AND event.name NOT LIKE 'runsilo.%';

-- One row per other pair, apart from `ts`, `event` and `level`.
--
-- Columns:
--   e_id: The event's `id`.
--   name: The pair's name.
--   value: Its value, as text.
--   run_id: The run.
CREATE VIEW netlogger.attr AS
SELECT
    (event.run_id::bigint << 32) + event.id AS e_id,
    pair.key AS name,
    pair.value,
    event.run_id
FROM public.event
CROSS JOIN LATERAL jsonb_each_text(coalesce(event.pairs, event.attrs)) AS pair
WHERE
    pair.key NOT LIKE '%.id' AND pair.key != 'level'
    AND (event.pairs IS NOT NULL OR event.name NOT LIKE 'runsilo.%');

-- For nl_dbquery: copies one of the three views to a temporary table, for your runs with a `db`
-- tag.
--
-- Arguments:
--   view_name: `event`, `ident` or `attr`.
--   key_name: The column to index the copy by.
--   db: The value of the tag.
CREATE FUNCTION netlogger.copy_view(view_name text, key_name text, db text) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    id integer;
BEGIN
    EXECUTE format('CREATE TEMPORARY TABLE %1$I (LIKE netlogger.%1$I)', view_name);
    FOR id IN SELECT run_id FROM public.run WHERE owner = session_user AND tags ->> 'db' = db LOOP
        EXECUTE format(
            'INSERT INTO pg_temp.%1$I SELECT * FROM netlogger.%1$I WHERE run_id = $1', view_name
        ) USING id;
    END LOOP;
    EXECUTE format('CREATE INDEX ON pg_temp.%I (%I)', view_name, key_name);
    EXECUTE format('ANALYZE pg_temp.%I', view_name);
END
$$;
