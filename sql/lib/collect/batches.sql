-- ---
-- needs:
--   - entities/collector
--   - lib/collect/names
--   - lib/collect/slots
--   - system/erase
--   - system/locks
--   - system/new_runs
-- ---

-- How collectors join a run, add to it and leave it. loader/collector.c calls these.

-- The id of the user's collected run of some name, which is added if there is none.
--
-- Arguments:
--   wanted: Its name.
--   facts: The `system`, `source` and `parser_version` for a new one.
CREATE FUNCTION collected_run(wanted text, facts jsonb) RETURNS integer
LANGUAGE plpgsql
AS $$
DECLARE
    id integer;
BEGIN
    PERFORM lock_run(session_user, 'named ' || wanted);
    id := (SELECT run_id FROM run WHERE owner = session_user AND name = wanted);
    IF id IS NOT NULL AND lock_own_run(id) THEN
        IF NOT EXISTS (SELECT FROM collector WHERE run_id = id) THEN
            RAISE 'the run % was not made by collectors, so nothing can be appended to it', wanted
            USING HINT = 'give --into another name';
        END IF;
        RETURN id;
    END IF;
    id := draw_run_id();
    INSERT INTO run (
        run_id, owner, name, given_name, system, state, uid, source, log_bytes, events,
        skipped_lines, parser, parser_version, parse_options
    )
    VALUES (
        id, session_user, wanted, wanted, facts ->> 'system', 'live', gen_random_uuid(),
        facts ->> 'source', 0, 0, 0, facts ->> 'system', facts ->> 'parser_version',
        '{"keep": "anomalies"}'
    );
    RETURN id;
END
$$;

-- Joins a run for as long as this session lasts. A stream that it has already is taken up again.
--
-- Arguments:
--   wanted: The run's name.
--   facts: The `stream` that tells this one from others, its `name`, `rank`, `ranks` and `host`,
--     and what collected_run() needs.
--
-- Columns:
--   of_run: The run's id.
--   number: The collector's.
--   stored_calls: How many of the stream's calls are stored.
--   stored_problems: And how many of its skipped lines.
CREATE FUNCTION join_run(
    wanted text, facts jsonb,
    OUT of_run integer, OUT number integer, OUT stored_calls bigint, OUT stored_problems bigint
)
LANGUAGE plpgsql
AS $$
#variable_conflict use_variable
DECLARE
    key CONSTANT bigint := hashtextextended(concat_ws(' ', session_user, wanted, facts ->> 'stream'), 0);
    -- The session of a collector that was killed may take a moment to end.
    deadline CONSTANT timestamptz := clock_timestamp() + interval '3 seconds';
BEGIN
    WHILE NOT pg_try_advisory_lock(key) LOOP
        IF clock_timestamp() > deadline THEN
            RAISE 'another collector is appending the same trace to %', wanted;
        END IF;
        PERFORM pg_sleep(0.05);
    END LOOP;
    of_run := collected_run(wanted, facts);
    PERFORM pg_try_advisory_lock_shared(follower_lock_key(of_run));

    SELECT ref, seq, value INTO number, stored_calls, stored_problems
    FROM event
    WHERE run_id = of_run AND kind = 'collector' AND attrs -> 'stream' = facts -> 'stream';
    IF number IS NULL AND EXISTS (
        SELECT FROM collector
        WHERE run_id = of_run AND state = 'ended' AND name = facts ->> 'name' AND rank = facts ->> 'rank'
    ) THEN
        RAISE 'the run % has a whole trace of rank %, and this is another', wanted, facts ->> 'rank'
        USING HINT = 'give --into a new name each time that the program runs';
    END IF;
    number := coalesce(number, 1 + (SELECT count(*) FROM collector WHERE run_id = of_run));
    stored_calls := coalesce(stored_calls, 0);
    stored_problems := coalesce(stored_problems, 0);
    PERFORM put_events(of_run, jsonb_build_array(jsonb_build_object(
        'slot', collector_slot(number), 'name', 'runsilo.collector', 'kind', 'collector',
            'ref', number,
        'seq', stored_calls, 'value', stored_problems,
        'attrs', facts - '{system, source, parser_version}'::text[]
            || jsonb_build_object('lock', key::text, 'state', 'collecting', 'heard_at', now())
    )));
END
$$;

-- Empties the totals that a collector's predecessor has left. Their slots may now be other totals'.
--
-- Arguments:
--   of_run: The run's id, whose lock is held.
--   number: The collector's.
CREATE FUNCTION blank_totals(of_run integer, number integer) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    first_slot CONSTANT bigint := emitted_slot(number, 0);
    last_slot CONSTANT bigint := emitted_slot(number + 1, -1);
BEGIN
    -- They are emptied and not deleted, so that the ids of events have no gaps.
    PERFORM put_events(of_run, (
        SELECT jsonb_agg(jsonb_build_object('slot', slot, 'name', 'runsilo.total'))
        FROM event
        WHERE run_id = of_run AND kind IN ('span.total', 'path.total', 'counter.total')
            AND slot BETWEEN first_slot AND last_slot
    ));
END
$$;

-- Stores a batch.
--
-- Arguments:
--   of_run: The run's id.
--   number: The collector's.
--   ids: For each of its idents, the run's.
--   batch: Its `events` and `problems`, whether it `is_first` and `has_workers`, and the stream's
--     `first_ns`, `last_ns`, `calls` and `state`.
CREATE FUNCTION add_batch(of_run integer, number integer, ids integer[], batch jsonb) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off
AS $$
DECLARE
    own_slot CONSTANT bigint := collector_slot(number);
    problems CONSTANT integer := jsonb_array_length(batch -> 'problems');
    first_ns bigint;
    last_ns bigint;
    own record;
BEGIN
    PERFORM lock_collected_run(of_run, number);
    IF (batch -> 'is_first')::boolean THEN
        PERFORM blank_totals(of_run, number);
    END IF;
    IF (batch -> 'has_workers')::boolean THEN
        PERFORM name_workers(of_run, number, batch -> 'events', ids);
    END IF;
    PERFORM put_events(of_run, batch -> 'events', number, ids);
    INSERT INTO load_problem (run_id, file, line, reason, content)
    SELECT of_run, problem ->> 0, (problem -> 1)::integer, problem ->> 2, problem ->> 3
    FROM jsonb_array_elements(batch -> 'problems') AS problem;

    SELECT min(time_ns), max(time_ns) INTO first_ns, last_ns
    FROM event WHERE run_id::bigint = of_run AND slot IN (1, 2);
    first_ns := least(first_ns, (batch -> 'first_ns')::bigint);
    last_ns := greatest(last_ns, (batch -> 'last_ns')::bigint);
    SELECT value, attrs INTO own FROM event WHERE run_id::bigint = of_run AND slot = own_slot;
    PERFORM put_events(of_run, jsonb_build_array(
        jsonb_build_object(
            'slot', 1, 'name', 'runsilo.trace.start', 'kind', 'engine.start', 'time_ns', first_ns
        ),
        jsonb_build_object('slot', 2, 'name', 'runsilo.trace.latest', 'time_ns', last_ns),
        jsonb_build_object(
            'slot', own_slot, 'name', 'runsilo.collector', 'kind', 'collector',
            'ref', number, 'seq', batch -> 'calls',
            'value', own.value + problems,
            'attrs', own.attrs || jsonb_build_object('state', batch -> 'state', 'heard_at', now())
        )
    ));
    UPDATE run
    SET
        makespan_s = (last_ns - origin_ns) / 1e9,
        skipped_lines = skipped_lines + problems,
        loaded_at = greatest(now(), loaded_at + interval '1 microsecond')
    WHERE run_id = of_run;
END
$$;

-- Marks a run's end if all its collectors have ended, and takes that mark back if not.
--
-- Arguments:
--   of_run: The run's id, whose lock is held.
CREATE FUNCTION mark_collected_end(of_run integer) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    has_ended CONSTANT boolean :=
        NOT EXISTS (SELECT FROM collector WHERE run_id = of_run AND state <> 'ended')
        AND NOT EXISTS (SELECT FROM missing_ranks(of_run) WHERE state = 'absent');
BEGIN
    PERFORM put_events(of_run, (
        SELECT jsonb_agg(jsonb_build_object(
            'slot', slot, 'time_ns', time_ns,
            'name', CASE WHEN has_ended THEN 'runsilo.trace.stop' ELSE 'runsilo.trace.latest' END,
            'kind', CASE WHEN has_ended THEN 'engine.stop' END
        ))
        FROM event WHERE run_id::bigint = of_run AND slot = 2
    ));
END
$$;

-- Makes a run live if any of its collectors is at work.
--
-- Arguments:
--   of_run: The run's id, whose lock is held.
CREATE FUNCTION mark_collected_live(of_run integer) RETURNS void
LANGUAGE plpgsql
AS $$
BEGIN
    IF EXISTS (SELECT FROM collector WHERE run_id = of_run AND state = 'collecting') THEN
        UPDATE run SET state = 'live' WHERE run_id = of_run;
    END IF;
END
$$;
