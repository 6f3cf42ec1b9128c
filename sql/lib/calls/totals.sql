-- ---
-- needs: [lib/calls/calls]
-- public: [function_totals, default_metric, counter_totals]
-- ---

-- For each worker, function and metric: totals, in nanoseconds if `is_time`. From `sum` on they are
-- of the calls' exclusive or inclusive values; `m2` to `m4` sum powers of the deviations from the
-- mean. A TAU profile has none of those, and has call paths, whose `function_id` is an ident of
-- that name.
CREATE FUNCTION function_totals(of_run integer, of_inclusive boolean DEFAULT FALSE)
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

-- Of a profile's metrics: TIME, another time, or the first.
CREATE FUNCTION default_metric(of_run integer) RETURNS text
LANGUAGE sql STABLE
RETURN coalesce(
    (
        SELECT value FROM ident WHERE run_id = of_run AND name = 'metric'
        ORDER BY value = 'TIME' DESC, value LIKE '%TIME%' DESC, id LIMIT 1
    ),
    'TIME'
);

-- Internal to the report function_profile.
CREATE FUNCTION chosen_metric(of_run integer, wanted text) RETURNS text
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

-- The same for each worker's counters, with the last value.
CREATE FUNCTION counter_totals(of_run integer)
RETURNS TABLE (
    worker_id integer, counter_id integer, samples bigint, sum double precision,
    min double precision, max double precision, last double precision,
    m2 double precision, m3 double precision, m4 double precision
)
LANGUAGE sql STABLE
BEGIN ATOMIC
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
    GROUP BY worker, data, peer;
END;
