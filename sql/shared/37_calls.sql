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

CREATE OR REPLACE FUNCTION calls(of_run integer, of_function integer DEFAULT NULL)
RETURNS TABLE (
    worker_id integer, ordinal bigint, caller bigint, function_id integer, call_index bigint,
    start_ns bigint, inclusive_ns bigint, exclusive_ns bigint, is_outermost boolean
)
LANGUAGE sql STABLE
AS $$
    SELECT
        own.worker, own.seq, own.ref, own.data, row_number() OVER same - 1, own.time_ns, own.dur_ns,
        own.dur_ns - least(own.dur_ns, coalesce(inner_ns, 0)),
        coalesce(max(own.time_ns + own.dur_ns) OVER same <= own.time_ns, TRUE)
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
        AND (own.data = of_function) IS NOT FALSE
    WINDOW same AS (
        PARTITION BY own.worker::bigint << 32 | own.data ORDER BY own.seq, own.time_ns
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
    UNION ALL
    SELECT worker, seq, ref, data, (attrs -> 'index')::bigint, time_ns, dur_ns, value::bigint, NULL
    FROM event
    WHERE run_id = of_run AND kind = 'span.kept' AND (data = of_function) IS NOT FALSE
$$;
COMMENT ON FUNCTION calls IS
'The stored calls of a run, or of one function. One that never ends has null times. `caller` is '
'the `ordinal` of'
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
        USING MESSAGE = format(
            'the run has no metric %s, only %s', wanted, array_to_string(known, ', ')
        );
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
