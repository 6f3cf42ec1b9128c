-- What each lane of a trace did, and the messages between lanes.

CREATE OR REPLACE VIEW lane AS
SELECT
    run_id,
    id AS lane_id,
    value AS name,
    CASE name WHEN 'lane' THEN regexp_replace(value, '/\d+$', '') ELSE value END AS worker
FROM ident
WHERE name IN ('worker', 'lane');
COMMENT ON VIEW lane IS
'One row per timeline. In a trace each worker is one. In Spark each core of an executor is, and so '
'is the `scheduler`.';
COMMENT ON COLUMN lane.run_id IS 'The run.';
COMMENT ON COLUMN lane.lane_id IS 'Its id in `ident`, which for a worker is its `worker_id`.';
COMMENT ON COLUMN lane.name IS 'The worker''s name, or `EXECUTOR/CORE`.';
COMMENT ON COLUMN lane.worker IS 'The name of the worker that it belongs to.';

CREATE OR REPLACE VIEW activity AS
SELECT
    event.run_id,
    event.worker AS lane_id,
    named.value AS name,
    operator.value AS operator,
    event.time_ns AS start_ns,
    event.time_ns + event.dur_ns AS end_ns,
    seconds(event.time_ns - run.origin_ns) AS start_s,
    seconds(event.dur_ns) AS duration_s,
    event.seq AS ordinal,
    event.ref AS caller
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS named ON event.run_id = named.run_id AND event.data = named.id
LEFT JOIN ident AS operator ON event.run_id = operator.run_id AND event.peer = operator.id
WHERE event.kind = 'span';
COMMENT ON VIEW activity IS 'One row per span of a trace. Spans nest, so their sum is not busy time.';
COMMENT ON COLUMN activity.run_id IS 'The run.';
COMMENT ON COLUMN activity.lane_id IS 'Where it ran.';
COMMENT ON COLUMN activity.name IS 'Its type, such as `Processing`, or the name of a slice.';
COMMENT ON COLUMN activity.operator IS 'Its operator, stage, op or category.';
COMMENT ON COLUMN activity.start_ns IS 'On the trace''s own clock.';
COMMENT ON COLUMN activity.end_ns IS 'Null if it never ends.';
COMMENT ON COLUMN activity.start_s IS 'From the run''s origin.';
COMMENT ON COLUMN activity.duration_s IS 'Null if it never ends.';
COMMENT ON COLUMN activity.ordinal IS 'Its place among the starts on its lane.';
COMMENT ON COLUMN activity.caller IS 'The ordinal of the one that it started inside.';

CREATE OR REPLACE VIEW message AS
SELECT
    event.run_id,
    event.peer AS sender_id,
    event.worker AS receiver_id,
    named.value AS name,
    event.time_ns AS send_ns,
    event.time_ns + event.dur_ns AS receive_ns,
    seconds(event.time_ns - run.origin_ns) AS send_s,
    seconds(event.dur_ns) AS duration_s
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS named ON event.run_id = named.run_id AND event.data = named.id
WHERE event.kind = 'message';
COMMENT ON VIEW message IS
'One row per receive that has its send. Halves that have none stay in `event`, as `send` and '
'`receive`.';
COMMENT ON COLUMN message.run_id IS 'The run.';
COMMENT ON COLUMN message.sender_id IS 'The lane that it left.';
COMMENT ON COLUMN message.receiver_id IS 'The lane that it reached.';
COMMENT ON COLUMN message.name IS 'Its type, such as `DataMessage`, or the name of a flow.';
COMMENT ON COLUMN message.send_ns IS 'On the trace''s own clock.';
COMMENT ON COLUMN message.receive_ns IS 'Likewise.';
COMMENT ON COLUMN message.send_s IS 'From the run''s origin.';
COMMENT ON COLUMN message.duration_s IS 'Its time under way.';

CREATE OR REPLACE FUNCTION trace_span(of_run integer, OUT first_ns bigint, OUT last_ns bigint)
LANGUAGE sql STABLE
AS $$
    SELECT min(time_ns), max(time_ns + coalesce(dur_ns, 0))
    FROM event
    WHERE run_id = of_run AND kind BETWEEN 'span' AND 'receive' AND worker IS NOT NULL
$$;
COMMENT ON FUNCTION trace_span IS 'The times of a trace''s first and last records.';

-- Sweeps along each lane in turn, and makes a vertex at each start, end, send, receive and mark.
CREATE OR REPLACE FUNCTION activity_edges(
    of_run integer, first_ns bigint, last_ns bigint, threshold_ns bigint DEFAULT 0
)
RETURNS TABLE (
    from_vertex integer, to_vertex integer, from_lane integer, to_lane integer,
    start_ns bigint, end_ns bigint, name_id integer, operator_id integer, is_waiting boolean
)
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    gap CONSTANT bigint := -1;
    nothing CONSTANT bigint := -2;
    never CONSTANT bigint := 9223372036854775807;
    sends CONSTANT integer := 1;
    receives CONSTANT integer := 2;
    waiting CONSTANT integer := (
        SELECT min(id) FROM ident
        WHERE run_id = of_run AND name IN ('activity', 'function') AND value = 'Waiting'
    );

    -- By vertex. A label tells what runs from there to the next: its name << 32 | its operator.
    times bigint[] := ARRAY[first_ns];
    labels bigint[] := ARRAY[gap];
    lanes integer[] := '{0}';
    messages integer[] := '{0}';
    n integer := 1;
    now_ns bigint := first_ns;

    -- The open activities, above a gap that never ends. `soonest` is the least end up to each.
    open_labels bigint[] := ARRAY[gap];
    open_ends bigint[] := ARRAY[never];
    soonest bigint[] := ARRAY[never];
    depth integer := 1;

    -- The vertices at each message's ends, by its event's id.
    sent_at integer[] := '{0}';
    received_at integer[] := '{0}';

    lane integer;
    at_ns bigint;
    until_ns bigint;
    label bigint;
    role integer;
    event_id integer;
    closing integer;
    has_left boolean;
    has_right boolean;
BEGIN
    FOR lane, at_ns, until_ns, label, role, event_id IN
        SELECT cut.lane, cut.at_ns, cut.until_ns, cut.label, cut.role, cut.id
        FROM (
            SELECT
                worker AS lane, time_ns AS at_ns, seq, id, 0 AS role,
                CASE kind WHEN 'span' THEN coalesce(time_ns + dur_ns, last_ns) ELSE time_ns END AS until_ns,
                coalesce(data, 0)::bigint << 32 | coalesce(peer, 0) AS label
            FROM event
            WHERE run_id = of_run AND kind IN ('span', 'mark') AND worker IS NOT NULL
            UNION ALL
            SELECT peer, time_ns, NULL, id, sends, NULL, NULL
            FROM event WHERE run_id = of_run AND kind = 'message'
            UNION ALL
            SELECT worker, time_ns + dur_ns, NULL, id, receives, NULL, NULL
            FROM event WHERE run_id = of_run AND kind = 'message'
            UNION ALL
            SELECT lane_id, never, NULL, NULL, NULL, NULL, NULL FROM public.lane WHERE run_id = of_run
        ) AS cut
        ORDER BY cut.lane, cut.at_ns, cut.seq
    LOOP
        WHILE soonest[depth] <= at_ns AND depth > 1 LOOP
            IF soonest[depth] > now_ns THEN
                now_ns := soonest[depth];
                n := n + 1;
                times[n] := now_ns;
                lanes[n] := lane;
            END IF;
            IF open_ends[depth] > now_ns THEN
                closing := array_position(open_ends, now_ns);
                FOR i IN closing..depth - 1 LOOP
                    open_labels[i] := open_labels[i + 1];
                    open_ends[i] := open_ends[i + 1];
                    soonest[i] := least(soonest[i - 1], open_ends[i]);
                END LOOP;
            END IF;
            depth := depth - 1;
            labels[n] := open_labels[depth];
        END LOOP;

        IF at_ns > now_ns THEN
            IF at_ns = never THEN
                labels[n] := nothing;
            END IF;
            now_ns := CASE at_ns WHEN never THEN first_ns ELSE at_ns END;
            n := n + 1;
            times[n] := now_ns;
            lanes[n] := lane;
            labels[n] := open_labels[depth];
        END IF;

        IF role = 0 THEN
            depth := depth + 1;
            open_labels[depth] := label;
            open_ends[depth] := until_ns;
            soonest[depth] := least(soonest[depth - 1], until_ns);
            labels[n] := label;
        ELSIF role = sends THEN
            messages[n] := coalesce(messages[n], 0) | sends;
            sent_at[event_id] := n;
        ELSIF role = receives THEN
            messages[n] := coalesce(messages[n], 0) | receives;
            received_at[event_id] := n;
        END IF;
    END LOOP;
    labels[n] := nothing;

    -- An absorbed gap stays as an edge of no length, which joins its two vertices.
    FOR i IN 1..CASE WHEN threshold_ns > 0 THEN n - 1 ELSE 0 END LOOP
        CONTINUE WHEN labels[i] <> gap OR times[i + 1] - times[i] >= threshold_ns;
        has_left := coalesce(labels[i - 1] >= 0 AND coalesce(messages[i], 0) = 0, FALSE);
        has_right := labels[i + 1] >= 0 AND coalesce(messages[i + 1], 0) = 0;
        CONTINUE WHEN NOT (has_left OR has_right);
        times[i] := CASE
            WHEN has_left AND has_right THEN times[i] + (times[i + 1] - times[i]) / 2
            WHEN has_left THEN times[i + 1]
            ELSE times[i]
        END;
        times[i + 1] := times[i];
    END LOOP;

    RETURN QUERY
    SELECT
        piece.i, piece.i + 1, piece.lane, piece.lane, piece.from_ns, piece.to_ns,
        CASE WHEN piece.label >= 0 THEN (piece.label >> 32)::integer END,
        CASE WHEN piece.label >= 0 THEN nullif(piece.label & 2147483647, 0)::integer END,
        coalesce(
            CASE
                WHEN piece.label >= 0 THEN piece.label >> 32 = waiting
                ELSE
                    piece.at_end & receives > 0 AND piece.at_start IS DISTINCT FROM receives
                    AND piece.to_ns > piece.from_ns
            END,
            FALSE
        )
    FROM (
        SELECT
            generate_series(1, n) AS i, unnest(labels) AS label, unnest(lanes[2:]) AS lane,
            unnest(times) AS from_ns, unnest(times[2:]) AS to_ns,
            unnest(messages) AS at_start, unnest(messages[2:]) AS at_end
    ) AS piece
    WHERE piece.label <> nothing;

    -- An array with nulls in it is slow to look into.
    sent_at := array_replace(sent_at, NULL, 0);
    received_at := array_replace(received_at, NULL, 0);
    RETURN QUERY
    SELECT
        sent_at[id], received_at[id], peer, worker, time_ns, time_ns + dur_ns, coalesce(data, 0),
        NULL::integer, coalesce(data = waiting, FALSE)
    FROM event
    WHERE run_id = of_run AND kind = 'message';
END
$$;
COMMENT ON FUNCTION activity_edges IS
'The program activity graph of a run, between the times of `trace_span`. A gap has a null '
'`name_id`, and an edge between two lanes is a message.';
