-- Critical participation. docs/dataflow.md defines it.

CREATE OR REPLACE FUNCTION round_window_ns(span_ns bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN (
    SELECT min(step * 10::numeric ^ power)::bigint
    FROM unnest(ARRAY[1, 2, 5]) AS step, generate_series(0, 18) AS power
    WHERE step * 10::numeric ^ power * 30 >= span_ns
);
COMMENT ON FUNCTION round_window_ns IS 'The shortest round length that cuts a span into 30 or so.';

-- Path counts pass 1e308 within a few thousand messages, so they are kept as logarithms.
CREATE OR REPLACE FUNCTION log_sum(a double precision, b double precision) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN greatest(a, b) + ln(1 + exp(greatest(-700, -abs(a - b))));

CREATE OR REPLACE FUNCTION participation(
    of_run integer, window_s double precision DEFAULT NULL, threshold_s double precision DEFAULT 0
)
RETURNS TABLE (
    window_number bigint, window_start_ns bigint, window_end_ns bigint,
    edge integer, from_lane integer, to_lane integer, start_ns bigint, end_ns bigint,
    name_id integer, operator_id integer, path_share double precision
)
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    no_path CONSTANT double precision := -1e300;
    most_windows CONSTANT integer := 100000;
    span CONSTANT record := trace_span(of_run);
    width CONSTANT bigint := coalesce(
        round(window_s::numeric * 1e9), round_window_ns(span.last_ns - span.first_ns)
    );
    first_window bigint;
    base_ns bigint;
    windows bigint;

    -- The edges, trimmed to windows, in an order in which each follows all that lead to it. Vertex
    -- 1 stands for the start of every window, and vertex 2 + k for the end of window k.
    sources integer[];
    targets integer[];
    numbers integer[];
    starts bigint[];
    ends bigint[];
    lanes bigint[];
    labels bigint[];
    instants integer[];
    ordered integer[];

    forward double precision[];
    backward double precision[];
    depths integer[];
    has_moved boolean;
    e integer;
BEGIN
    IF width <= 0 OR threshold_s < 0 THEN
        RAISE invalid_parameter_value
        USING MESSAGE = 'window_s must be at least a nanosecond, and threshold_s at least 0';
    END IF;
    IF span.first_ns IS NULL OR span.first_ns = span.last_ns THEN
        RETURN;
    END IF;
    first_window := div(span.first_ns, width) - (span.first_ns % width < 0)::integer;
    base_ns := first_window * width;
    windows := (span.last_ns - 1 - base_ns) / width + 1;
    IF windows > most_windows THEN
        RAISE invalid_parameter_value
        USING MESSAGE = format('that makes %s windows, and the limit is %s', windows, most_windows),
        HINT = 'give a longer window_s';
    END IF;

    SELECT
        array_agg(part.source), array_agg(part.target), array_agg(part.from_ns),
        array_agg(part.to_ns), array_agg(part.lanes), array_agg(part.label), array_agg(part.number)
    INTO sources, targets, starts, ends, lanes, labels, numbers
    FROM (
        SELECT
            CASE WHEN cut.start_ns <= open_ns THEN 1 ELSE from_vertex + windows + 1 END AS source,
            CASE WHEN cut.end_ns >= close_ns THEN k + 2 ELSE to_vertex + windows + 1 END AS target,
            cut.ordinality::integer AS number,
            greatest(cut.start_ns, open_ns) AS from_ns,
            least(cut.end_ns, close_ns) AS to_ns,
            cut.from_lane::bigint << 32 | cut.to_lane AS lanes,
            coalesce(cut.name_id, -1)::bigint << 32 | coalesce(cut.operator_id, 0) AS label
        FROM (
            SELECT
                spread.*,
                greatest(base_ns + k * width, span.first_ns) AS open_ns,
                least(base_ns + k * width + width, span.last_ns) AS close_ns
            FROM (
                SELECT
                    whole.*,
                    generate_series(
                        (whole.start_ns - base_ns) / width, (whole.end_ns - base_ns) / width
                    ) AS k
                FROM activity_edges(
                    of_run, span.first_ns, span.last_ns, round(threshold_s::numeric * 1e9)::bigint
                ) WITH ORDINALITY AS whole
                WHERE NOT is_waiting
            ) AS spread
        ) AS cut
        WHERE cut.start_ns < close_ns AND cut.end_ns > open_ns
    ) AS part;
    IF sources IS NULL THEN
        RETURN;
    END IF;

    SELECT
        array_fill(no_path, ARRAY[greatest(max(source), max(target), windows + 1)::integer]),
        coalesce(array_agg(i) FILTER (WHERE from_ns = to_ns), '{}')
    INTO forward, instants
    FROM (
        SELECT
            generate_series(1, cardinality(sources)) AS i, unnest(sources) AS source,
            unnest(targets) AS target, unnest(starts) AS from_ns, unnest(ends) AS to_ns
    ) AS part;
    backward := forward;

    -- Time does not order edges of no length, so each goes as deep as the chain that leads to it.
    depths := array_fill(0, ARRAY[cardinality(forward)]);
    FOR pass IN 0..cardinality(instants) LOOP
        has_moved := FALSE;
        FOREACH e IN ARRAY instants LOOP
            CONTINUE WHEN depths[targets[e]] > depths[sources[e]];
            depths[targets[e]] := depths[sources[e]] + 1;
            has_moved := TRUE;
        END LOOP;
        EXIT WHEN NOT has_moved;
    END LOOP;
    ordered := ARRAY(
        SELECT i
        FROM (
            SELECT
                generate_series(1, cardinality(sources)) AS i, unnest(starts) AS from_ns,
                unnest(sources) AS source
        ) AS part
        ORDER BY from_ns, depths[source]
    );

    forward[1] := 0;
    FOREACH e IN ARRAY ordered LOOP
        forward[targets[e]] := log_sum(forward[targets[e]], forward[sources[e]]);
    END LOOP;
    FOR k IN 2..windows + 1 LOOP
        backward[k] := CASE WHEN forward[k] >= 0 THEN -forward[k] ELSE no_path END;
    END LOOP;
    FOR i IN REVERSE cardinality(ordered)..1 LOOP
        e := ordered[i];
        backward[sources[e]] := log_sum(backward[sources[e]], backward[targets[e]]);
    END LOOP;

    RETURN QUERY
    SELECT
        first_window + k,
        greatest(base_ns + k * width, span.first_ns),
        least(base_ns + k * width + width, span.last_ns),
        number, (part.lanes >> 32)::integer, (part.lanes & 2147483647)::integer, from_ns, to_ns,
        nullif(label >> 32, -1)::integer, nullif(label & 2147483647, 0)::integer,
        CASE
            WHEN log_share > no_path / 2 THEN exp(least(0, greatest(-600, log_share)))
            WHEN forward[k + 2] >= 0 THEN 0
        END
    FROM (
        SELECT
            *, (from_ns - base_ns) / width AS k, forward[source] + backward[target] AS log_share
        FROM (
            SELECT
                unnest(sources) AS source, unnest(targets) AS target, unnest(starts) AS from_ns,
                unnest(ends) AS to_ns, unnest(lanes) AS lanes, unnest(labels) AS label,
                unnest(numbers) AS number
        ) AS listed
    ) AS part;
END
$$;
COMMENT ON FUNCTION participation IS
'Each edge of the activity graph but the waits, trimmed to each window, with the share of that '
'window''s paths that pass through it: null if the window has none. Its CP is that share times its '
'duration over the window''s.';

CREATE OR REPLACE FUNCTION busy_time(of_run integer)
RETURNS TABLE (worker text, lane text, operator text, activity text, busy_s double precision)
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    span CONSTANT record := trace_span(of_run);
BEGIN
    IF span.first_ns IS NOT NULL THEN
        RETURN QUERY
        SELECT own.worker, own.name, operator.value, named.value, seconds(summed.busy_ns)
        FROM (
            SELECT from_lane, name_id, operator_id, sum(end_ns - start_ns)::bigint AS busy_ns
            FROM activity_edges(of_run, span.first_ns, span.last_ns)
            WHERE from_lane = to_lane AND name_id IS NOT NULL AND NOT is_waiting
            GROUP BY from_lane, name_id, operator_id
        ) AS summed
        INNER JOIN public.lane AS own ON own.run_id = of_run AND summed.from_lane = own.lane_id
        LEFT JOIN ident AS named ON named.run_id = of_run AND summed.name_id = named.id
        LEFT JOIN ident AS operator ON operator.run_id = of_run AND summed.operator_id = operator.id;
    ELSE
        RETURN QUERY
        SELECT
            host.name, host.name, task.category, 'Processing',
            elapsed(0, sum(coalesce((usage -> 'busy_s')::double precision, execution_s)))
        FROM attempt
        INNER JOIN task USING (run_id, task_id)
        LEFT JOIN public.worker AS host USING (run_id, worker_id)
        WHERE run_id = of_run AND role <> 'library' AND execution_s IS NOT NULL
        GROUP BY host.name, task.category;
    END IF;
END
$$;
COMMENT ON FUNCTION busy_time IS
'A run''s working time. In a trace each moment counts for the innermost activity; without one, '
'attempts count for their category.';
