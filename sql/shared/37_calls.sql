-- The calls of function traces, and their totals. docs/functions.md has the definitions.

CREATE OR REPLACE VIEW thread AS
SELECT
    run_id,
    worker_id,
    name,
    host,
    attrs ->> 'program' AS program,
    coalesce(attrs ->> 'rank', attrs ->> 'pid', name) AS rank
FROM worker;
COMMENT ON VIEW thread IS 'The workers of a function trace.';
COMMENT ON COLUMN thread.run_id IS 'The run.';
COMMENT ON COLUMN thread.worker_id IS 'Its key in `worker`.';
COMMENT ON COLUMN thread.name IS '`PROCESS/THREAD`, or the thread alone if there is one process.';
COMMENT ON COLUMN thread.host IS 'Where it ran.';
COMMENT ON COLUMN thread.program IS 'Null unless the trace names it.';
COMMENT ON COLUMN thread.rank IS 'Its MPI rank, or else its process.';

CREATE OR REPLACE FUNCTION function_names(of_run integer) RETURNS TABLE (id integer, value text)
LANGUAGE sql STABLE
AS $$
    SELECT id, value FROM ident WHERE run_id = of_run AND name = 'function'
$$;
COMMENT ON FUNCTION function_names IS 'The name for each `function_id` of a run.';

CREATE OR REPLACE FUNCTION calls(of_run integer)
RETURNS TABLE (
    worker_id integer, ordinal bigint, caller bigint, function_id integer, call_index bigint,
    start_ns bigint, inclusive_ns bigint, exclusive_ns bigint, is_outermost boolean
)
LANGUAGE sql STABLE
AS $$
    SELECT
        own.worker, own.seq, own.ref, own.data, row_number() OVER same - 1, own.time_ns, own.dur_ns,
        own.dur_ns - least(own.dur_ns, coalesce(inner_ns, 0)),
        coalesce(
            max(own.time_ns + own.dur_ns) OVER (same ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
            <= own.time_ns,
            TRUE
        )
    FROM event AS own
    LEFT JOIN (
        SELECT worker, ref, sum(dur_ns::double precision)::bigint AS inner_ns
        FROM event
        WHERE run_id = of_run AND kind = 'span' AND ref IS NOT NULL
        GROUP BY worker, ref
    ) AS called ON own.worker = called.worker AND own.seq = called.ref
    WHERE
        own.run_id = of_run AND own.kind = 'span' AND own.worker IS NOT NULL
        AND (own.data IN (SELECT id FROM function_names(of_run))) IS TRUE
    WINDOW same AS (PARTITION BY own.worker::bigint << 32 | own.data ORDER BY own.seq, own.time_ns)
    UNION ALL
    SELECT worker, seq, ref, data, (attrs -> 'index')::bigint, time_ns, dur_ns, value::bigint, NULL
    FROM event
    WHERE run_id = of_run AND kind = 'span.kept'
$$;
COMMENT ON FUNCTION calls IS
'The stored calls of a run. One that never ends has null times. `caller` is the `ordinal` of '
'another'
'on its worker, and `call_index` counts a function''s calls there from 0. A call is outermost '
'unless'
'it lies in a finished one of the same function.';

CREATE OR REPLACE FUNCTION function_totals(of_run integer, of_inclusive boolean DEFAULT FALSE)
RETURNS TABLE (
    worker_id integer, function_id integer, metric text, is_time boolean, calls bigint,
    open_calls bigint, inclusive double precision, exclusive double precision,
    sum double precision, min double precision, max double precision,
    m2 double precision, m3 double precision, m4 double precision
)
LANGUAGE plpgsql STABLE
AS $$
#variable_conflict use_column
DECLARE
    prefix CONSTANT text := CASE WHEN of_inclusive THEN 'i' ELSE '' END;
BEGIN
    RETURN QUERY
    SELECT
        worker, data, coalesce(named.value, 'TIME'), NOT attrs ? 'is_count', seq, coalesce(ref, 0),
        (attrs -> 'inclusive')::float8, event.value,
        CASE
            WHEN of_inclusive THEN coalesce(attrs -> 'isum', attrs -> 'inclusive')::float8
            ELSE event.value
        END,
        CASE WHEN seq > 0 THEN (attrs -> (prefix || 'min'))::float8 END,
        CASE WHEN seq > 0 THEN (attrs -> (prefix || 'max'))::float8 END,
        (attrs -> (prefix || 'm2'))::float8, (attrs -> (prefix || 'm3'))::float8,
        (attrs -> (prefix || 'm4'))::float8
    FROM event
    LEFT JOIN ident AS named ON named.run_id = of_run AND event.peer = named.id
    WHERE event.run_id = of_run AND kind = 'span.total';
    IF FOUND THEN
        RETURN;
    END IF;

    RETURN QUERY
    SELECT
        worker_id, function_id, 'TIME', TRUE, count(x), count(*) - count(x),
        coalesce(sum(inclusive_ns::float8) FILTER (WHERE is_outermost), 0),
        coalesce(sum(exclusive_ns::float8), 0), coalesce(sum(x), 0), min(x), max(x),
        coalesce(sum(d * d), 0), coalesce(sum(d * d * d), 0), coalesce(sum(d * d * d * d), 0)
    FROM (
        SELECT *, x - avg(x) OVER (PARTITION BY worker_id::bigint << 32 | function_id) AS d
        FROM (
            SELECT *, CASE WHEN of_inclusive THEN inclusive_ns ELSE exclusive_ns END::float8 AS x
            FROM calls(of_run)
        ) AS timed
    ) AS centred
    GROUP BY worker_id, function_id, NULL::xid;
END
$$;
COMMENT ON FUNCTION function_totals IS
'For each worker, function and metric: totals, in nanoseconds if `is_time`. From `sum` on they '
'are of'
'the calls'' exclusive or inclusive values; `m2` to `m4` sum powers of the deviations from the '
'mean.'
'A TAU profile has none of those, and has call paths, whose `function_id` is an ident of that '
'name.';

CREATE OR REPLACE FUNCTION default_metric(of_run integer) RETURNS text
LANGUAGE sql STABLE
RETURN coalesce(
    (
        SELECT value FROM ident WHERE run_id = of_run AND name = 'metric'
        ORDER BY value = 'TIME' DESC, value LIKE '%TIME%' DESC, id LIMIT 1
    ),
    'TIME'
);
COMMENT ON FUNCTION default_metric IS 'Of a profile''s metrics: TIME, another time, or the first.';

CREATE OR REPLACE FUNCTION chosen_metric(of_run integer, wanted text) RETURNS text
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    known CONSTANT text[] := default_metric(of_run) || ARRAY(
        SELECT value FROM ident
        WHERE run_id = of_run AND name = 'metric' AND value <> default_metric(of_run)
    );
BEGIN
    IF wanted <> ALL(known) THEN
        RAISE invalid_parameter_value
        USING MESSAGE = format('the run has no metric %s, only %s', wanted, array_to_string(known, ', '));
    END IF;
    RETURN coalesce(wanted, known[1]);
END
$$;
COMMENT ON FUNCTION chosen_metric IS 'Internal to the report function_profile.';

CREATE OR REPLACE FUNCTION counter_totals(of_run integer)
RETURNS TABLE (
    worker_id integer, counter_id integer, samples bigint, sum double precision,
    min double precision, max double precision, last double precision,
    m2 double precision, m3 double precision, m4 double precision
)
LANGUAGE sql STABLE
AS $$
    SELECT
        worker, data, seq, value, (attrs -> 'min')::float8, (attrs -> 'max')::float8,
        (attrs -> 'last')::float8, (attrs -> 'm2')::float8, (attrs -> 'm3')::float8,
        (attrs -> 'm4')::float8
    FROM event
    WHERE run_id = of_run AND kind = 'counter.total'
    UNION ALL
    SELECT
        worker, data, count(*), sum(value), min(value), max(value), min(last),
        sum(d * d), sum(d * d * d), sum(d * d * d * d)
    FROM (
        SELECT
            worker, data, peer, value, value - avg(value) OVER own AS d,
            last_value(value) OVER own AS last
        FROM event
        WHERE
            run_id = of_run AND kind = 'counter'
            AND NOT EXISTS (SELECT FROM event WHERE run_id = of_run AND kind = 'counter.total')
        WINDOW own AS (
            PARTITION BY worker, data, peer ORDER BY time_ns, id
            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        )
    ) AS centred
    GROUP BY worker, data, peer
$$;
COMMENT ON FUNCTION counter_totals IS 'The same for each worker''s counters, with the last value.';

-- Pools groups from their counts, sums and central moments. The state is the same five numbers.
CREATE OR REPLACE FUNCTION pool_moments(
    own float8[], n float8, total float8, m2 float8, m3 float8, m4 float8
) RETURNS float8[]
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
    mean CONSTANT float8 := (own[2] + total) / nullif(own[1] + n, 0);
    a CONSTANT float8 := coalesce(own[2] / nullif(own[1], 0) - mean, 0);
    b CONSTANT float8 := coalesce(total / nullif(n, 0) - mean, 0);
BEGIN
    RETURN ARRAY[
        own[1] + n,
        own[2] + total,
        own[3] + own[1] * a ^ 2 + m2 + n * b ^ 2,
        own[4] + 3 * a * own[3] + own[1] * a ^ 3 + m3 + 3 * b * m2 + n * b ^ 3,
        own[5] + 4 * a * own[4] + 6 * a ^ 2 * own[3] + own[1] * a ^ 4
        + m4 + 4 * b * m3 + 6 * b ^ 2 * m2 + n * b ^ 4
    ];
END
$$;
COMMENT ON FUNCTION pool_moments IS 'Internal to pooled.';

CREATE OR REPLACE FUNCTION moments_shape(own float8[]) RETURNS float8[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY[
    own[2] / nullif(own[1], 0),
    sqrt(own[3] / nullif(greatest(0, own[1] - 1), 0)),
    -- Values that are all the same may leave a rounding error for a variance.
    CASE
        WHEN own[3] * own[1] > 1e-20 * own[2] ^ 2 THEN sqrt(own[1]) * own[4] / own[3] ^ 1.5
        ELSE 0 * abs(own[4])
    END,
    CASE
        WHEN own[3] * own[1] > 1e-20 * own[2] ^ 2 THEN own[1] * own[5] / own[3] ^ 2 - 3
        ELSE 0 * own[5]
    END
];
COMMENT ON FUNCTION moments_shape IS 'Internal to pooled.';

CREATE OR REPLACE AGGREGATE pooled(float8, float8, float8, float8, float8) (
    SFUNC = pool_moments, STYPE = float8[], INITCOND = '{0,0,0,0,0}', FINALFUNC = moments_shape
);
COMMENT ON AGGREGATE pooled(float8, float8, float8, float8, float8) IS
'From groups'' count, sum, `m2`, `m3` and `m4`, an array of the mean, the deviation (over n - 1), '
'the'
'skewness and the excess kurtosis of them all.';

CREATE OR REPLACE FUNCTION thread_part(own thread, sort text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE sort
    WHEN 'program' THEN own.program
    WHEN 'rank' THEN own.rank
    WHEN 'worker' THEN own.name
END;
COMMENT ON FUNCTION thread_part IS 'Internal to the reports that take `by`.';

-- A path is known by a hash of its caller's and its function, so no dictionary is needed.
CREATE OR REPLACE FUNCTION call_paths(of_run integer)
RETURNS TABLE (
    path bigint, parent bigint, function_id integer, inclusive_ns bigint, exclusive_ns bigint,
    start_ns bigint
)
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    paths bigint[] := '{}'; -- by ordinal, on the worker that is being read
    ordinal bigint;
    caller bigint;
BEGIN
    FOR ordinal, caller, function_id, inclusive_ns, exclusive_ns, start_ns IN
        SELECT c.ordinal, c.caller, c.function_id, c.inclusive_ns, c.exclusive_ns, c.start_ns
        FROM calls(of_run) AS c
        WHERE c.is_outermost IS NOT NULL
        ORDER BY c.worker_id, c.ordinal
    LOOP
        parent := coalesce(paths[caller], 0);
        path := hashint8extended(function_id, parent);
        paths[coalesce(ordinal, 1)] := path;
        RETURN NEXT;
    END LOOP;
END
$$;
COMMENT ON FUNCTION call_paths IS 'Internal to call_nodes.';

CREATE OR REPLACE FUNCTION call_nodes(of_run integer)
RETURNS TABLE (
    node bigint, parent bigint, function text, calls bigint, open_calls bigint,
    inclusive_ns double precision, exclusive_ns double precision, span_ns double precision
)
LANGUAGE sql STABLE
AS $$
    WITH summed AS (
        SELECT
            path, parent, function_id, count(inclusive_ns) AS calls,
            count(*) - count(inclusive_ns) AS open_calls,
            sum(inclusive_ns::float8) AS inclusive_ns, sum(exclusive_ns::float8) AS exclusive_ns,
            sum(
                coalesce(inclusive_ns, (SELECT last_ns FROM trace_span(of_run)) - start_ns)::float8
            ) AS span_ns
        FROM call_paths(of_run)
        GROUP BY path, parent, function_id
    ),

    -- A profile has a row for each path, and for the first function of one, its flat row.
    profiled AS MATERIALIZED (
        SELECT
            named.value AS path, named.name = 'path' AS is_path, sum(seq)::bigint AS calls,
            sum((attrs -> 'inclusive')::float8) AS inclusive_ns, sum(event.value) AS exclusive_ns
        FROM event
        INNER JOIN ident AS named ON named.run_id = of_run AND event.data = named.id
        WHERE
            event.run_id = of_run AND kind = 'span.total' AND peer = (
                SELECT min(id) FROM ident
                WHERE run_id = of_run AND name = 'metric' AND value = default_metric(of_run)
            )
            AND NOT attrs ? 'is_count'
        GROUP BY named.value, named.name
    )

    SELECT path, parent, value, calls, open_calls, inclusive_ns, exclusive_ns, span_ns
    FROM summed
    INNER JOIN function_names(of_run) AS named ON summed.function_id = named.id
    UNION ALL
    SELECT
        hashtextextended(path, 0), coalesce(hashtextextended(substring(path, '^(.*) => '), 0), 0),
        split_part(path, ' => ', -1), calls, 0, inclusive_ns, exclusive_ns, inclusive_ns
    FROM profiled
    WHERE is_path OR (
        path IN (SELECT split_part(path, ' => ', 1) FROM profiled WHERE is_path)
        AND path NOT IN (SELECT split_part(path, ' => ', -1) FROM profiled WHERE is_path)
    )
$$;
COMMENT ON FUNCTION call_nodes IS
'One row per call path, over all workers. `parent` is a `node`, or 0. `span_ns` is the inclusive '
'time, with open calls counted to the trace''s end.';
