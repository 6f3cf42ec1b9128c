-- Up to format 3, SQL told some things from a run's system. Now its parser states them as settings.
DO $$
DECLARE
    fact record;
    key_id integer;
    event_id integer;
BEGIN
    FOR fact IN
        SELECT run.run_id, stated.key, stated.value
        FROM run
        INNER JOIN (
            VALUES
            ('{snailtrail}'::text[], 'has_all_messages', '1'),
            ('{netlogger}', 'spans_overlap', '1'),
            ('{netlogger}', 'uid_scope', 'netlogger'),
            ('{kepler}', 'spans_are_firings', '1'),
            ('{spark}', 'phases_are_lengths', '1'),
            ('{spark}', 'usual_startup_s', '5'),
            ('{dagman, pegasus}', 'scheduler', 'DAGMan'),
            ('{dagman, pegasus}', 'scheduler_options', 'MAXJOBS and DAGMAN_USER_LOG_SCAN_INTERVAL')
        ) AS stated (systems, key, value) ON run.system = ANY(stated.systems)
    LOOP
        key_id := (SELECT coalesce(max(id), 0) + 1 FROM ident WHERE run_id = fact.run_id);
        event_id := (SELECT coalesce(max(id), 0) + 1 FROM event WHERE run_id = fact.run_id);
        INSERT INTO ident VALUES (fact.run_id, key_id, 'key', fact.key);
        INSERT INTO event (run_id, id, name, kind, data, attrs)
        VALUES (
            fact.run_id, event_id, 'runsilo.setting', 'setting', key_id,
            jsonb_build_object('value', fact.value)
        );
        UPDATE run SET events = events + 1 WHERE run_id = fact.run_id;
    END LOOP;
END
$$;

UPDATE ident SET value = 'scheduler_version' WHERE name = 'key' AND value = 'htcondor_version';

-- Spark's parser laid out its activities. Marked so, they are replaced when the run is derived
-- again.
UPDATE event SET name = 'runsilo.modelled'
WHERE
    run_id IN (SELECT run_id FROM run WHERE system = 'spark')
    AND kind IN ('span', 'message', 'send', 'receive', 'trace');
