-- ---
-- needs: [system/erase]
-- ---

-- All that is known of a collected run is events, each in a slot where a later one can replace it.
--
--   1 and 2            the run's start and its latest time
--   2^32 + n           collector n
--   2^33 + k           the setting or the note whose key is the ident k
--   n * 2^40 + s       what collector n emits with the slot s of parsers/api/feed.h
--   below 0            a hash of a model, and of the collector whose share of it that is

-- The slot of the event that stands for a collector.
--
-- Arguments:
--   number: The collector's.
CREATE FUNCTION collector_slot(number integer) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (1::bigint << 32) + number;

-- The slot of a setting or a note.
--
-- Arguments:
--   key_id: The ident of its key.
CREATE FUNCTION keyed_slot(key_id integer) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (1::bigint << 33) + key_id;

-- The slot of something that a collector has emitted.
--
-- Arguments:
--   number: The collector's.
--   own: The slot that it gave.
CREATE FUNCTION emitted_slot(number integer, own bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (number::bigint << 40) + own;

-- The slot of a histogram.
--
-- Arguments:
--   number: The collector's, or 0 for the sum of all.
--   function_id: The ident of the function.
--   program_id: That of the program, or null.
CREATE FUNCTION model_slot(number integer, function_id integer, program_id integer) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtextextended(function_id::text || ' ' || coalesce(program_id, 0)::text, number)
    | (1::bigint << 63);

-- Takes the lock under which a collected run is changed.
--
-- Arguments:
--   of_run: The run's id.
--   number: The collector that is to change it.
CREATE FUNCTION lock_collected_run(of_run integer, number integer) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off
AS $$
DECLARE
    own_slot CONSTANT bigint := collector_slot(number);
BEGIN
    IF NOT lock_own_run(of_run) THEN
        RAISE 'the run has been removed';
    ELSIF NOT EXISTS (SELECT FROM event WHERE run_id::bigint = of_run AND slot = own_slot) THEN
        RAISE 'the run has been replaced';
    END IF;
END
$$;

-- Stores events, each in place of the one that has its slot. Of several for one, the last counts.
--
-- Arguments:
--   of_run: The run's id, whose lock is held.
--   given: The events, as a JSON array of rows with no `run_id` or `id`.
--   number: If they are as a collector has emitted them, its number.
--   ids: For each of that collector's idents, the run's.
CREATE FUNCTION put_events(
    of_run integer, given jsonb, number integer DEFAULT NULL, ids integer[] DEFAULT NULL
) RETURNS void
LANGUAGE plpgsql SET enable_nestloop = off SET jit = off
AS $$
DECLARE
    newer event[];
    old_slots bigint[];
    old_ids integer[];
    last_id CONSTANT integer := (SELECT events FROM run WHERE run_id = of_run);
BEGIN
    newer := ARRAY(
        SELECT DISTINCT ON (placed.slot) (
            of_run, NULL, time_ns, dur_ns, seq, ref, value, kind, NULL, coalesce(ids[worker], worker),
            coalesce(ids[data], data), coalesce(ids[peer], peer), coalesce(ids[file], file), line,
            name, nullif(attrs - 'label', '{}'), NULL, NULL, placed.slot
        )::event
        FROM jsonb_populate_recordset(NULL::event, given) WITH ORDINALITY AS listed
        CROSS JOIN LATERAL (
            SELECT coalesce(emitted_slot(number, listed.slot), listed.slot, keyed_slot(ids[data]))
        ) AS placed (slot)
        ORDER BY placed.slot, ordinality DESC
    );
    SELECT array_agg(slot), array_agg(id) INTO old_slots, old_ids
    FROM erase_slots(of_run, ARRAY(SELECT slot FROM unnest(newer)));

    INSERT INTO event (
        run_id, id, time_ns, dur_ns, seq, ref, value, kind, worker, data, peer, file, line, name,
        attrs, slot
    )
    SELECT
        run_id, coalesce(old.id, last_id + count(*) FILTER (WHERE old.id IS NULL) OVER onward),
        time_ns, dur_ns, seq, ref, value, kind, worker, data, peer, file, line, name, attrs, slot
    FROM unnest(newer)
    LEFT JOIN unnest(old_slots, old_ids) AS old (slot, id) USING (slot)
    WINDOW onward AS (ORDER BY slot ROWS UNBOUNDED PRECEDING);

    UPDATE run SET events = last_id + cardinality(newer) - coalesce(cardinality(old_ids), 0)
    WHERE run_id = of_run AND cardinality(newer) > coalesce(cardinality(old_ids), 0);
END
$$;
