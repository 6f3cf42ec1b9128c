-- ---
-- needs: [lib/collect/slots, system/erase]
-- ---

-- The collectors of a run share its dictionary, but each has workers of its own.

-- The run's ids for some of a collector's idents. Those that it lacks are added.
--
-- Arguments:
--   of_run: The run's id.
--   number: The collector's.
--   idents: A JSON array of pairs of a name and a value. A worker's value is the slot of its
--     definition.
CREATE FUNCTION share_idents(of_run integer, number integer, idents jsonb) RETURNS integer[]
LANGUAGE plpgsql SET enable_nestloop = off SET enable_seqscan = off SET jit = off
AS $$
DECLARE
    first_slot CONSTANT bigint := emitted_slot(number, 0);
    last_slot CONSTANT bigint := emitted_slot(number + 1, -1);
    last_id integer;
    ids integer[];
BEGIN
    PERFORM lock_collected_run(of_run, number);
    last_id := (SELECT coalesce(max(id), 0) FROM ident WHERE run_id = of_run);
    ids := ARRAY(
        SELECT coalesce(known.id, last_id + count(*) FILTER (WHERE known.id IS NULL) OVER onward)
        FROM jsonb_array_elements(idents) WITH ORDINALITY AS given (pair, place)
        LEFT JOIN (
            SELECT id, name, value FROM ident WHERE run_id = of_run AND name <> 'worker'
            UNION ALL
            SELECT worker, 'worker', (slot - first_slot)::text FROM event
            WHERE run_id = of_run AND kind = 'worker.def' AND slot BETWEEN first_slot AND last_slot
        ) AS known ON known.name = pair ->> 0 AND known.value = pair ->> 1
        WINDOW onward AS (ORDER BY place)
        ORDER BY place
    );
    INSERT INTO ident (run_id, id, name, value)
    SELECT of_run, ids[place], pair ->> 0, pair ->> 1
    FROM jsonb_array_elements(idents) WITH ORDINALITY AS given (pair, place)
    WHERE ids[place] > last_id;
    RETURN ids;
END
$$;

-- Names a collector's workers by their labels. One that another collector has gets its number too.
--
-- Arguments:
--   of_run: The run's id, whose lock is held.
--   number: The collector's.
--   given: The events of a batch, as for put_events().
--   ids: For each of the collector's idents, the run's.
CREATE FUNCTION name_workers(of_run integer, number integer, given jsonb, ids integer[]) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    workers integer[];
    labels text[];
    taken text[];
BEGIN
    SELECT array_agg(ids[worker]), array_agg(attrs ->> 'label') INTO workers, labels
    FROM jsonb_to_recordset(given) AS listed (kind text, worker integer, attrs jsonb)
    WHERE kind = 'worker.def';
    PERFORM erase_tuples(of_run, '{}', workers);
    taken := ARRAY(
        SELECT value FROM ident WHERE run_id = of_run AND name = 'worker' AND value = ANY(labels)
    );
    INSERT INTO ident (run_id, id, name, value)
    SELECT
        of_run, id, 'worker',
        CASE WHEN label = ANY(taken) THEN format('%s (collector %s)', label, number) ELSE label END
    FROM unnest(workers, labels) AS named (id, label);
END
$$;
