-- ---
-- needs: [entities/lane]
-- public: [trace_span, activity_edges, trace_edges]
-- ---

-- The times of a trace's first and last records.
--
-- Example: SELECT last_ns - first_ns AS length_ns FROM trace_span(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   first_ns: The time of the first record.
--   last_ns: The time of the last record.
CREATE FUNCTION trace_span(of_run integer, OUT first_ns bigint, OUT last_ns bigint)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        min(time_ns),
        max(time_ns + coalesce(dur_ns, 0))
    FROM (
        -- A parser that knows the span states it, which saves reading every event.
        SELECT
            time_ns,
            dur_ns
        FROM event
        WHERE run_id = of_run AND kind = 'trace'
        UNION ALL
        SELECT
            time_ns,
            dur_ns
        FROM event
        WHERE
            run_id = of_run AND kind IN ('span', 'mark', 'message', 'send', 'receive')
            AND worker IS NOT NULL
            AND NOT EXISTS (SELECT FROM event WHERE run_id = of_run AND kind = 'trace')
    ) AS spanned;
END;

-- Sweeps along each lane in turn, and makes a vertex at each start, end, send, receive and mark.
-- Each statement in the loop costs a tenth of a second a million rows, so its state is in scalars.
--
-- Arguments:
--   of_run: The run's id.
--   first_ns: The time of the trace's first record.
--   last_ns: The time of the trace's last record.
--   threshold_ns: Gaps shorter than this are absorbed by their neighbours.
--
-- Columns:
--   times: The time of each vertex.
--   labels: For each vertex, the activity that runs from it to the next.
--   uses: For each vertex, whether it sends, receives or does both.
--   lanes: The lanes, in the order of the sweep.
--   lane_starts: The first vertex of each of those lanes.
--   sent_at: The vertex at which each message is sent, by its event's id.
--   received_at: The vertex at which each message is received, by its event's id.
CREATE FUNCTION activity_vertices(
    of_run integer, first_ns bigint, last_ns bigint, threshold_ns bigint,
    OUT times bigint[],
    OUT labels bigint[],     -- what runs from it to the next: name << 32 | operator, or as below
    OUT uses integer[],      -- the sum of `sends` and `receives`, or null
    OUT lanes integer[],
    OUT lane_starts integer[],   -- the first vertex of each of those
    OUT sent_at integer[],       -- the vertices at a message's ends, by its event's id
    OUT received_at integer[]
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    gap CONSTANT bigint := -1;
    nothing CONSTANT bigint := -2;
    never CONSTANT bigint := 9223372036854775807;
    sends CONSTANT integer := 1;
    receives CONSTANT integer := 2;
    -- A rough key in one integer settles most comparisons of the sort.
    grain CONSTANT bigint := (last_ns - first_ns) / 4000000000 + 1;

    n integer := 1;
    now_ns bigint := first_ns;

    -- The innermost open activity, and the soonest end of any. The arrays hold those around it.
    inner_label bigint := gap;
    inner_end bigint := never;
    next_end bigint := never;
    outer_labels bigint[] := '{}';
    outer_ends bigint[] := '{}';
    outer_next bigint[] := '{}';
    depth integer := 0;

    at_ns bigint;
    role integer;
    label bigint; -- or a message's id, or at a lane's end, the lane
    until_ns bigint;
    has_left boolean;
    has_right boolean;
BEGIN
    times := ARRAY[first_ns];
    labels := ARRAY[gap];
    lane_starts := '{1}';
    lanes := '{}';
    uses := '{0}';
    sent_at := '{0}';
    received_at := '{0}';
    FOR at_ns, role, label, until_ns IN
        SELECT cut.at_ns, cut.role, cut.label, cut.until_ns
        FROM (
            SELECT
                worker AS lane, time_ns AS at_ns, 0 AS role, coalesce(seq, 0) AS seq,
                coalesce(data, 0)::bigint << 32 | coalesce(peer, 0) AS label,
                CASE kind WHEN 'span' THEN coalesce(time_ns + dur_ns, last_ns) ELSE time_ns END
                AS until_ns
            FROM event
            WHERE run_id = of_run AND kind IN ('span', 'mark') AND worker IS NOT NULL
            UNION ALL
            SELECT peer, time_ns, sends, 0::bigint, id::bigint, 0::bigint
            FROM event WHERE run_id = of_run AND kind = 'message'
            UNION ALL
            SELECT worker, time_ns + dur_ns, receives, 0::bigint, id::bigint, 0::bigint
            FROM event WHERE run_id = of_run AND kind = 'message'
            UNION ALL
            SELECT lane_id, last_ns + 1, -1, 0::bigint, lane_id::bigint, 0::bigint
            FROM lane WHERE run_id = of_run AND last_ns IS NOT NULL
        ) AS cut
        ORDER BY (cut.lane::bigint << 32) + (cut.at_ns - first_ns) / grain, 1, 2, cut.seq
    LOOP
        WHILE next_end <= at_ns LOOP
            IF next_end > now_ns THEN
                now_ns := next_end;
                n := n + 1;
                times[n] := now_ns;
            END IF;
            IF depth = 0 THEN
                inner_label := gap;
                inner_end := never;
                next_end := never;
            ELSIF inner_end = now_ns THEN
                inner_label := outer_labels[depth];
                inner_end := outer_ends[depth];
                next_end := outer_next[depth];
                depth := depth - 1;
            ELSE
                FOR i IN array_position(outer_ends, now_ns)..depth - 1 LOOP
                    outer_labels[i] := outer_labels[i + 1];
                    outer_ends[i] := outer_ends[i + 1];
                    outer_next[i] := least(outer_next[i - 1], outer_ends[i]);
                END LOOP;
                depth := depth - 1;
                next_end := least(outer_next[depth], inner_end);
            END IF;
            labels[n] := inner_label;
        END LOOP;

        IF at_ns > now_ns AND role >= 0 THEN
            now_ns := at_ns;
            n := n + 1;
            times[n] := now_ns;
            labels[n] := inner_label;
        END IF;

        IF role = 0 THEN
            IF inner_end < never THEN
                depth := depth + 1;
                outer_labels[depth] := inner_label;
                outer_ends[depth] := inner_end;
                outer_next[depth] := next_end;
            END IF;
            inner_label := label;
            inner_end := until_ns;
            next_end := least(next_end, until_ns);
            labels[n] := label;
        ELSIF role = sends THEN
            uses[n] := sends;
            sent_at[label] := n;
        ELSIF role = receives THEN
            uses[n] := coalesce(uses[n], 0) | receives;
            received_at[label] := n;
        ELSE
            labels[n] := nothing;
            n := n + 1;
            lanes := array_append(lanes, label::integer);
            lane_starts := array_append(lane_starts, n);
            now_ns := first_ns;
            times[n] := now_ns;
            labels[n] := gap;
        END IF;
    END LOOP;
    labels[n] := nothing;

    -- An absorbed gap stays as an edge of no length, which joins its two vertices.
    FOR i IN 1..CASE WHEN threshold_ns > 0 THEN n - 1 ELSE 0 END LOOP
        CONTINUE WHEN labels[i] <> gap OR times[i + 1] - times[i] >= threshold_ns;
        has_left := coalesce(labels[i - 1] >= 0 AND coalesce(uses[i], 0) = 0, FALSE);
        has_right := labels[i + 1] >= 0 AND coalesce(uses[i + 1], 0) = 0;
        CONTINUE WHEN NOT (has_left OR has_right);
        times[i] := CASE
            WHEN has_left AND has_right THEN times[i] + (times[i + 1] - times[i]) / 2
            WHEN has_left THEN times[i + 1]
            ELSE times[i]
        END;
        times[i + 1] := times[i];
    END LOOP;

    -- An array with nulls in it is slow to look into.
    uses := array_replace(uses, NULL, 0);
    sent_at := array_replace(sent_at, NULL, 0);
    received_at := array_replace(received_at, NULL, 0);
END
$$;

-- The program activity graph of a run. An edge is an activity or a gap on one lane, or a message
-- between two.
--
-- Example: SELECT edge.* FROM trace_span(1) AS span, activity_edges(1, span.first_ns, span.last_ns)
--     AS edge
--
-- Arguments:
--   of_run: The run's id.
--   first_ns: The time of the trace's first record.
--   last_ns: The time of the trace's last record.
--   threshold_ns: Gaps shorter than this are absorbed by their neighbours.
--
-- Columns:
--   edge: The number of the edge. That of a message is below 0.
--   from_vertex: The vertex at its start.
--   to_vertex: The vertex at its end.
--   from_lane: The lane at its start.
--   to_lane: The lane at its end.
--   start_ns: When it began.
--   end_ns: When it ended.
--   name_id: The ident of the activity. Null for a gap.
--   operator_id: The ident of the operator, if it has one.
--   is_waiting: Whether the lane is only waiting.
CREATE FUNCTION activity_edges(
    of_run integer, first_ns bigint, last_ns bigint, threshold_ns bigint DEFAULT 0
)
RETURNS TABLE (
    edge integer, from_vertex integer, to_vertex integer, from_lane integer, to_lane integer,
    start_ns bigint, end_ns bigint, name_id integer, operator_id integer, is_waiting boolean
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH graph AS MATERIALIZED (
        SELECT * FROM activity_vertices(of_run, first_ns, last_ns, threshold_ns)
    ),

    waiting AS MATERIALIZED (
        SELECT min(id) AS id FROM ident
        WHERE run_id = of_run AND name IN ('activity', 'function') AND value = 'Waiting'
    ),

    piece AS (
        SELECT
            i,
            (SELECT labels FROM graph)[i] AS label,
            (SELECT lanes FROM graph)[width_bucket(i, (SELECT lane_starts FROM graph))] AS lane,
            (SELECT times FROM graph)[i] AS from_ns,
            (SELECT times FROM graph)[i + 1] AS to_ns
        FROM (SELECT generate_series(1, (SELECT cardinality(times) FROM graph)) AS i) AS vertex
        OFFSET 0
    )

    SELECT
        i,
        i,
        i + 1,
        lane,
        lane,
        from_ns,
        to_ns,
        CASE WHEN label >= 0 THEN (label >> 32)::integer END,
        CASE WHEN label >= 0 THEN nullif(label & 2147483647, 0)::integer END,
        coalesce(
            CASE
                WHEN label >= 0 THEN label >> 32 = (SELECT id FROM waiting)
                -- A gap waits if it ends at a receive, unless it starts at one that sends nothing.
                ELSE
                    (SELECT uses FROM graph)[i + 1] >= 2 AND (SELECT uses FROM graph)[i] != 2
                    AND to_ns > from_ns
            END,
            FALSE
        )
    FROM piece
    WHERE label >= -1
    UNION ALL
    SELECT
        -id,
        (SELECT sent_at FROM graph)[id],
        (SELECT received_at FROM graph)[id],
        peer,
        worker,
        time_ns,
        time_ns + dur_ns,
        coalesce(data, 0),
        NULL,
        coalesce(data = (SELECT id FROM waiting), FALSE)
    FROM event
    WHERE run_id = of_run AND kind = 'message';
END;

-- The edges of `activity_edges` for a whole trace, with no threshold.
--
-- Example: SELECT from_lane, sum(end_ns - start_ns) FROM trace_edges(1) WHERE is_waiting GROUP BY
--     from_lane
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   from_lane: The lane at its start.
--   to_lane: The lane at its end.
--   start_ns: When it began.
--   end_ns: When it ended.
--   name_id: The ident of the activity. Null for a gap.
--   operator_id: The ident of the operator, if it has one.
--   is_waiting: Whether the lane is only waiting.
CREATE FUNCTION trace_edges(of_run integer)
RETURNS TABLE (
    from_lane integer, to_lane integer, start_ns bigint, end_ns bigint, name_id integer,
    operator_id integer, is_waiting boolean
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    span CONSTANT record := trace_span(of_run);
BEGIN
    RETURN QUERY
    SELECT e.from_lane, e.to_lane, e.start_ns, e.end_ns, e.name_id, e.operator_id, e.is_waiting
    FROM activity_edges(of_run, span.first_ns, span.last_ns) AS e
    WHERE span.first_ns IS NOT NULL;
END
$$;
