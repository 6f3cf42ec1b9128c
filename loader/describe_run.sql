-- The derived columns of a run's own row, as JSON for set_run_row.sql. Citus cannot read a
-- distributed table and change `run` in one statement.
WITH last_engine_event AS (
    SELECT
        kind,
        value
    FROM event
    WHERE run_id = :run_id AND kind IN ('engine.start', 'engine.stop')
    ORDER BY time_ns DESC, id DESC
    LIMIT 1
),

said AS (
    SELECT
        jsonb_object_agg(ident.value, event.attrs -> 'value' ORDER BY event.id)
        FILTER (WHERE event.kind = 'setting') AS info,
        jsonb_object_agg(ident.value, event.attrs -> 'value' ORDER BY event.id)
        FILTER (WHERE event.kind = 'note') AS notes
    FROM event
    INNER JOIN ident ON event.run_id = ident.run_id AND event.data = ident.id AND ident.name = 'key'
    WHERE
        event.run_id = :run_id
        AND event.kind IN ('setting', 'note')
        AND event.task IS NULL
        AND event.worker IS NULL
),

jobs AS (
    SELECT
        bool_or(ident.value = 'failed') AS has_failure,
        bool_and(ident.value IS NOT NULL) AS have_ended
    FROM event
    LEFT JOIN ident ON event.run_id = ident.run_id AND event.peer = ident.id
    WHERE event.run_id = :run_id AND event.kind = 'job'
),

ending AS (
    SELECT
        coalesce(said.info, '{}') - 'log_stops_short' AS info,
        coalesce(said.notes, '{}') || (live_run_notes(:run_id) - 'follower') AS notes,
        last_engine_event.value AS exit_code,
        last_engine_event.kind IS DISTINCT FROM 'engine.start'
        AND said.info -> 'log_stops_short' IS NULL AS is_complete
    FROM said
    LEFT JOIN last_engine_event ON TRUE
)

SELECT jsonb_build_object(
    'origin_ns', :origin_ns,
    'started_at', CASE
        WHEN ending.info ->> 'clock' IS DISTINCT FROM 'relative'
            THEN 'epoch'::timestamptz + (:origin_ns / 1000) * interval '1 microsecond'
    END,
    'makespan_s', seconds(:end_ns - :origin_ns),
    'events', CASE
        WHEN ending.info ? 'phases_are_lengths'
            THEN (SELECT count(*) FROM event WHERE run_id = :run_id)
    END,
    'info', ending.info,
    'notes', ending.notes,
    'child_uids', (
        SELECT array_agg(DISTINCT ident.value)::text
        FROM event
        INNER JOIN ident ON event.run_id = ident.run_id AND event.data = ident.id
        WHERE event.run_id = :run_id AND event.kind = 'task.runs'
    ),
    'state', CASE WHEN ending.is_complete THEN 'complete' ELSE 'incomplete' END,
    'outcome', CASE
        WHEN NOT ending.is_complete THEN NULL
        WHEN ending.exit_code = 0 THEN 'succeeded'
        WHEN ending.exit_code != 0 THEN 'failed'
        WHEN jobs.has_failure THEN 'failed'
        WHEN jobs.have_ended THEN 'succeeded'
        WHEN run_summary.succeeded_tasks < run_summary.tasks THEN 'failed'
        WHEN run_summary.tasks > 0 THEN 'succeeded'
    END
)
FROM ending, jobs, run_summary
WHERE run_summary.run_id = :run_id;
