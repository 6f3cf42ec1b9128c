-- ---
-- needs: [lib/participation/activity_graph, lib/util/runs]
-- public: [round_window_ns, has_message_times, participation]
-- stored: [count_paths]
-- ---

-- Critical participation. docs/dataflow.md defines it.

-- The shortest round length (1, 2 or 5 times a power of ten) that cuts a span into at most 30
-- windows.
--
-- Example: SELECT round_window_ns(1e9::bigint)
--
-- Arguments:
--   span_ns: The length of the span.
CREATE FUNCTION round_window_ns(span_ns bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (
    SELECT min(step * 10::numeric ^ power)::bigint
    FROM unnest(ARRAY[1, 2, 5]) AS step, generate_series(0, 18) AS power
    WHERE step * 10::numeric ^ power * 30 >= span_ns
);

-- The logarithm of a sum, from those of its terms.
--
-- Path counts pass 1e308 within a few thousand messages, so they are kept as logarithms.
--
-- Arguments:
--   a: The logarithm of one term.
--   b: The logarithm of the other.
CREATE FUNCTION log_sum(a double precision, b double precision) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN a < -1e299::double precision THEN b
    ELSE greatest(a, b) + ln(1 + exp(greatest(-700, -abs(a - b))))
    END;

-- Whether a run's log says when messages were sent and received, which critical participation
-- needs.
--
-- Example: SELECT has_message_times(1)
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION has_message_times(of_run integer) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN (
    SELECT has_entity(of_run, 'message') OR info ? 'has_all_messages' FROM run WHERE run_id = of_run
);

-- Counts the paths through each window of the activity graph, forwards and backwards. The first six
-- arrays have an item for each edge, trimmed to a window.
--
-- Arguments:
--   of_run: The run's id.
--   window_s: The length of a window. Null chooses a round one.
--   threshold_s: Gaps shorter than this are absorbed by their neighbours.
--
-- Columns:
--   first_ns: The time of the trace's first record.
--   last_ns: The time of the trace's last record.
--   width: The length of a window, in nanoseconds.
--   first_window: The number of the first window.
--   links: The source and target vertices of each edge.
--   numbers: The number of each edge.
--   starts: When each edge starts.
--   ends: When each edge ends.
--   lanes: The two lanes of each edge.
--   labels: The name and operator of each edge.
--   forward: By vertex, the logarithm of the number of paths that reach it.
--   backward: By vertex, the logarithm of the share of all paths that each of those goes on to.
CREATE FUNCTION count_paths(
    of_run integer, window_s double precision, threshold_s double precision,
    OUT first_ns bigint, OUT last_ns bigint, OUT width bigint, OUT first_window bigint,
    -- The edges, trimmed to windows. A link is source << 32 | target, where vertex 1 stands for the
    -- start of every window, and vertex 2 + k for the end of window k.
    OUT links bigint[], OUT numbers integer[], OUT starts bigint[], OUT ends bigint[],
    OUT lanes bigint[], OUT labels bigint[],
    -- By vertex, as logarithms: the paths that reach it, and the share of all that each goes on to.
    OUT forward double precision[], OUT backward double precision[]
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    no_path CONSTANT double precision := -1e300;
    most_windows CONSTANT integer := 100000;
    low CONSTANT bigint := 2147483647;
    threshold_ns CONSTANT bigint := round(threshold_s::numeric * 1e9);
    base_ns bigint;
    windows bigint;
    instants bigint[];
    ordered bigint[];
    vertices integer;
    depths integer[];
    has_moved boolean;
    e bigint;
BEGIN
    IF window_s IS NULL AND threshold_s = 0 THEN
        SELECT
            stored.first_ns, stored.last_ns, stored.width, stored.first_window, stored.links,
            stored.numbers, stored.starts, stored.ends, stored.lanes, stored.labels,
            stored.forward, stored.backward
        INTO
            first_ns, last_ns, width, first_window, links, numbers, starts, ends, lanes, labels,
            forward, backward
        FROM counted_paths AS stored WHERE run_id = of_run;
        IF FOUND THEN
            RETURN;
        END IF;
    END IF;

    SELECT * INTO first_ns, last_ns FROM trace_span(of_run);
    width := coalesce(round(window_s::numeric * 1e9), round_window_ns(last_ns - first_ns));
    IF width <= 0 OR threshold_s < 0 THEN
        RAISE invalid_parameter_value
        USING MESSAGE = 'window_s must be at least a nanosecond, and threshold_s at least 0';
    END IF;
    IF first_ns IS NULL OR first_ns = last_ns THEN
        RETURN;
    END IF;
    first_window := div(first_ns, width) - (first_ns % width < 0)::integer;
    base_ns := first_window * width;
    windows := (last_ns - 1 - base_ns) / width + 1;
    IF windows > most_windows THEN
        RAISE invalid_parameter_value
        USING MESSAGE = format('that makes %s windows, and the limit is %s', windows, most_windows),
        HINT = 'give a longer window_s';
    END IF;

    SELECT
        array_agg(source << 32 | target), array_agg(from_ns), array_agg(to_ns),
        array_agg(part.lanes), array_agg(label), array_agg(number),
        coalesce(array_agg(source << 32 | target) FILTER (WHERE from_ns = to_ns), '{}'),
        max(greatest(source, target, windows + 1))
    INTO links, starts, ends, lanes, labels, numbers, instants, vertices
    FROM (
        SELECT
            CASE
                WHEN cut.start_ns <= greatest(open_ns, first_ns) THEN 1
                ELSE from_vertex + windows + 1
            END AS source,
            CASE
                WHEN cut.end_ns >= least(open_ns + width, last_ns)
                    THEN (open_ns - base_ns) / width + 2
                ELSE to_vertex + windows + 1
            END AS target,
            cut.edge AS number,
            greatest(cut.start_ns, open_ns) AS from_ns,
            least(cut.end_ns, open_ns + width) AS to_ns,
            cut.from_lane::bigint << 32 | cut.to_lane AS lanes,
            coalesce(cut.name_id, -1)::bigint << 32 | coalesce(cut.operator_id, 0) AS label
        FROM (
            SELECT
                whole.*,
                generate_series(
                    whole.start_ns - (whole.start_ns - base_ns) % width, whole.end_ns - 1, width
                ) AS open_ns
            FROM activity_edges(of_run, first_ns, last_ns, threshold_ns) AS whole
            WHERE NOT is_waiting AND whole.end_ns > first_ns AND whole.start_ns < last_ns
        ) AS cut
        OFFSET 0
    ) AS part;
    IF links IS NULL THEN
        RETURN;
    END IF;

    -- Time does not order edges of no length, so each goes as deep as the chain that leads to it.
    depths := array_fill(0, ARRAY[vertices]);
    FOR pass IN 0..cardinality(instants) LOOP
        has_moved := FALSE;
        FOREACH e IN ARRAY instants LOOP
            CONTINUE WHEN depths[e & low] > depths[e >> 32];
            depths[e & low] := depths[e >> 32] + 1;
            has_moved := TRUE;
        END LOOP;
        EXIT WHEN NOT has_moved;
    END LOOP;
    ordered := ARRAY(
        SELECT link FROM (SELECT unnest(links) AS link, unnest(starts) AS from_ns) AS part
        ORDER BY from_ns, depths[link >> 32]
    );

    forward := array_fill(no_path, ARRAY[vertices]);
    backward := array_fill(no_path, ARRAY[vertices]);
    forward[1] := 0;
    FOREACH e IN ARRAY ordered LOOP
        forward[e & low] := log_sum(forward[e & low], forward[e >> 32]);
    END LOOP;
    -- Starting from one over the number of paths makes forward times backward a share.
    FOR k IN 2..windows + 1 LOOP
        backward[k] := CASE WHEN forward[k] >= 0 THEN -forward[k] ELSE no_path END;
    END LOOP;
    FOR i IN REVERSE cardinality(ordered)..1 LOOP
        e := ordered[i];
        backward[e >> 32] := log_sum(backward[e >> 32], backward[e & low]);
    END LOOP;
END
$$;

-- Stores a trace's paths, unless their arrays might not fit in a row.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION store_paths(of_run integer) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    most_edges CONSTANT integer := 10000000;
    span CONSTANT record := trace_span(of_run);
    events CONSTANT float8 := (SELECT run.events FROM run WHERE run_id = of_run);
    in_flight_ns CONSTANT float8 := (
        SELECT coalesce(sum(dur_ns::float8), 0)
        FROM event WHERE run_id = of_run AND kind = 'message'
    );
    paths record;
BEGIN
    -- An event cuts lanes twice at most, and a message has a piece in each of up to 31 windows.
    IF 3 * events + 31 * in_flight_ns / greatest(1, span.last_ns - span.first_ns) > most_edges THEN
        RETURN;
    END IF;
    paths := count_paths(of_run, NULL, 0);
    INSERT INTO counted_paths VALUES (
        of_run, paths.first_ns, paths.last_ns, paths.width, paths.first_window, paths.links,
        paths.numbers, paths.starts, paths.ends, paths.lanes, paths.labels, paths.forward,
        paths.backward
    );
END
$$;

-- Each edge of the activity graph other than a wait, trimmed to each window that it lies in. An
-- edge's critical participation is its `path_share` times its duration, divided by the window's
-- length.
--
-- This is plain SQL, so that it is planned into its caller and computes only the columns that are
-- used. Each array is read through a subquery, which is evaluated once. As a column, an array would
-- travel with every row through the caller's sorts and hashes, and fill the disk.
--
-- Example: SELECT name_id, sum(path_share * (end_ns - start_ns)) FROM participation(1) GROUP BY
--     name_id
--
-- Arguments:
--   of_run: The run's id.
--   window_s: The length of a window. Null chooses a round one.
--   threshold_s: Gaps shorter than this are absorbed by their neighbours.
--
-- Columns:
--   window_number: The window, counted from the epoch.
--   window_start_ns: When the window starts.
--   window_end_ns: When the window ends.
--   edge: The number of the edge. That of a message is below 0.
--   from_lane: The lane at its start.
--   to_lane: The lane at its end.
--   start_ns: When it began.
--   end_ns: When it ended.
--   name_id: The ident of the activity. Null for a gap.
--   operator_id: The ident of the operator, if it has one.
--   path_share: The share of the window's paths that pass through the edge. Null if the window has
--     no path.
CREATE FUNCTION participation(
    of_run integer, window_s double precision DEFAULT NULL, threshold_s double precision DEFAULT 0
)
RETURNS TABLE (
    window_number bigint, window_start_ns bigint, window_end_ns bigint,
    edge integer, from_lane integer, to_lane integer, start_ns bigint, end_ns bigint,
    name_id integer, operator_id integer, path_share double precision
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH paths AS MATERIALIZED (SELECT * FROM count_paths(of_run, window_s, threshold_s)),

    part AS (
        SELECT
            (SELECT numbers FROM paths)[i] AS number,
            (SELECT links FROM paths)[i] AS link,
            (SELECT lanes FROM paths)[i] AS lane_pair,
            (SELECT labels FROM paths)[i] AS label,
            (SELECT starts FROM paths)[i] AS from_ns,
            (SELECT ends FROM paths)[i] AS to_ns
        FROM (SELECT generate_series(1, (SELECT cardinality(links) FROM paths)) AS i) AS listed
        OFFSET 0
    ),

    placed AS (
        SELECT
            *,
            (from_ns - (SELECT first_window * width FROM paths)) / (SELECT width FROM paths) AS k,
            (SELECT forward FROM paths)[link >> 32]
            + (SELECT backward FROM paths)[link & 2147483647] AS log_share
        FROM part
        OFFSET 0
    )

    SELECT
        (SELECT first_window FROM paths) + k,
        greatest(
            ((SELECT first_window FROM paths) + k) * (SELECT width FROM paths),
            (SELECT first_ns FROM paths)
        ),
        least(
            ((SELECT first_window FROM paths) + k + 1) * (SELECT width FROM paths),
            (SELECT last_ns FROM paths)
        ),
        number,
        (lane_pair >> 32)::integer,
        (lane_pair & 2147483647)::integer,
        from_ns,
        to_ns,
        nullif(label >> 32, -1)::integer,
        nullif(label & 2147483647, 0)::integer,
        CASE
            WHEN log_share > -1e299::double precision THEN exp(least(0, greatest(-600, log_share)))
            WHEN (SELECT forward FROM paths)[k + 2] >= 0 THEN 0
        END
    FROM placed;
END;
