-- Gives each step of an attempt an event of its own. Up to format 3, an event could stand for more:
--
--   attempt.ready with a ref       the dispatch too, that many nanoseconds later
--   attempt.start with a length    the end too
--   attempt.reported with a length the collection too
--   attempt.reported with a ref    the collection after that long, and the outcome after its length
DO $$
DECLARE
    id_of_run integer;
    last_id integer;
    added integer;
BEGIN
    FOR id_of_run IN SELECT run_id FROM run LOOP
        last_id := (SELECT max(id) FROM event WHERE run_id = id_of_run);

        INSERT INTO event (
            run_id, id, name, kind, time_ns, dur_ns, seq, value, task, worker, data, peer, file, line
        )
        WITH packed AS MATERIALIZED (
            SELECT * FROM event
            WHERE
                run_id = id_of_run
                AND kind IN ('attempt.ready', 'attempt.start', 'attempt.reported')
        )

        SELECT
            id_of_run, last_id + row_number() OVER (ORDER BY id, time_ns), name, kind::event_kind,
            time_ns, dur_ns, seq, value, task, worker, data, peer, file, line
        FROM (
            SELECT
                id, 'taskvine.task.running' AS name, 'attempt.dispatch' AS kind,
                time_ns + ref AS time_ns, dur_ns - ref AS dur_ns, seq, value, task, worker,
                NULL::integer AS data, NULL::integer AS peer, file, NULL::integer AS line
            FROM packed WHERE kind = 'attempt.ready' AND ref IS NOT NULL
            UNION ALL
            SELECT
                id, 'runsilo.interval.end', 'attempt.end', time_ns + dur_ns, NULL, seq, value, task,
                NULL, NULL, NULL, file, line
            FROM packed WHERE kind = 'attempt.start' AND dur_ns IS NOT NULL
            UNION ALL
            SELECT
                id, 'runsilo.interval.end', 'attempt.collected', time_ns + coalesce(ref, dur_ns), NULL,
                seq, NULL, task, NULL, NULL, NULL, file, NULL
            FROM packed WHERE kind = 'attempt.reported' AND dur_ns IS NOT NULL
            UNION ALL
            SELECT
                id, 'taskvine.task.done', 'attempt.done', time_ns + dur_ns, NULL, seq, value, task,
                NULL, data, peer, file, NULL
            FROM packed WHERE kind = 'attempt.reported' AND ref IS NOT NULL
        ) AS step;
        GET DIAGNOSTICS added = ROW_COUNT;
        CONTINUE WHEN added = 0;

        UPDATE event
        SET
            dur_ns = NULL, ref = NULL, value = NULL, data = NULL, peer = NULL,
            worker = CASE WHEN kind <> 'attempt.ready' THEN worker END
        WHERE
            run_id = id_of_run
            AND kind IN ('attempt.ready', 'attempt.start', 'attempt.reported')
            AND CASE WHEN kind = 'attempt.ready' THEN ref ELSE dur_ns END IS NOT NULL;
        UPDATE run SET events = events + added WHERE run_id = id_of_run;
    END LOOP;
END
$$;
