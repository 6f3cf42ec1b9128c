-- ---
-- needs: [lib/calls/calls, lib/calls/stated]
-- public: [function_totals, default_metric, counter_totals]
-- ---

-- The totals of each function on each worker, for each metric. Times are in nanoseconds. A TAU
-- profile has no `min`, `max` or moments, and also has call paths, whose `function_id` is an ident
-- of the path's name.
--
-- Example: SELECT function_id, sum(exclusive) FROM function_totals(1) GROUP BY function_id
--
-- Arguments:
--   of_run: The run's id.
--   of_inclusive: Whether `sum` to `m4` are of the calls' inclusive values, and not their exclusive
--     ones.
--
-- Columns:
--   worker_id: The worker.
--   function_id: The ident of the function.
--   metric: `TIME`, or a metric of a profile.
--   is_time: Whether the metric is a time, and not a count.
--   calls: The calls that ended.
--   open_calls: The calls that never ended.
--   inclusive: The total with callees. Recursive calls count once.
--   exclusive: The total without callees.
--   sum: The sum of the values.
--   min: The smallest value.
--   max: The largest value.
--   m2: The sum of the squares of their deviations from the mean.
--   m3: The sum of the cubes of their deviations from the mean.
--   m4: The sum of the fourth powers of their deviations from the mean.
CREATE FUNCTION function_totals(of_run integer, of_inclusive boolean DEFAULT FALSE)
RETURNS TABLE (
    worker_id integer, function_id integer, metric text, is_time boolean, calls bigint,
    open_calls bigint, inclusive double precision, exclusive double precision,
    sum double precision, min double precision, max double precision,
    m2 double precision, m3 double precision, m4 double precision
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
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
    ELSIF has_stated_paths(of_run) AND NOT has_open_recursion(of_run) THEN
        RETURN QUERY
        SELECT
            worker_id, function_id, 'TIME', TRUE, calls, open_calls, inclusive, exclusive, sum, min,
            max, m2, m3, m4
        FROM stated_totals(of_run, of_inclusive);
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

-- The metric that reports show unless told otherwise: `TIME`, or else another time, or else the
-- profile's first.
--
-- Example: SELECT default_metric(1)
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION default_metric(of_run integer) RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN coalesce(
    (
        SELECT value FROM ident WHERE run_id = of_run AND name = 'metric'
        ORDER BY value = 'TIME' DESC, value LIKE '%SAMPLED' ASC, value LIKE '%TIME%' DESC, id ASC
        LIMIT 1
    ),
    'TIME'
);

-- The metric that the report function_profile shows. Raises an error if the run has none of that
-- name.
--
-- Arguments:
--   of_run: The run's id.
--   wanted: Its name, or null for the default.
CREATE FUNCTION chosen_metric(of_run integer, wanted text) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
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

-- The statistics of each counter on each worker.
--
-- Example: SELECT * FROM counter_totals(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   worker_id: The worker.
--   counter_id: The ident of the counter.
--   samples: How many values were logged.
--   sum: The sum of the values.
--   min: The smallest value.
--   max: The largest value.
--   last: The last value.
--   m2: The sum of the squares of their deviations from the mean.
--   m3: The sum of the cubes of their deviations from the mean.
--   m4: The sum of the fourth powers of their deviations from the mean.
CREATE FUNCTION counter_totals(of_run integer)
RETURNS TABLE (
    worker_id integer, counter_id integer, samples bigint, sum double precision,
    min double precision, max double precision, last double precision,
    m2 double precision, m3 double precision, m4 double precision
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        worker,
        data,
        seq,
        value,
        (attrs -> 'min')::float8,
        (attrs -> 'max')::float8,
        (attrs -> 'last')::float8,
        (attrs -> 'm2')::float8,
        (attrs -> 'm3')::float8,
        (attrs -> 'm4')::float8
    FROM event
    WHERE run_id = of_run AND kind = 'counter.total'
    UNION ALL
    SELECT
        worker,
        data,
        count(*),
        sum(value),
        min(value),
        max(value),
        min(last),
        sum(d * d),
        sum(d * d * d),
        sum(d * d * d * d)
    FROM (
        SELECT
            worker,
            data,
            peer,
            value,
            value - avg(value) OVER same_counter AS d,
            last_value(value) OVER same_counter AS last
        FROM event
        WHERE
            run_id = of_run AND kind = 'counter'
            AND NOT EXISTS (SELECT FROM event WHERE run_id = of_run AND kind = 'counter.total')
        WINDOW same_counter AS (
            PARTITION BY worker, data, peer ORDER BY time_ns, id
            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
        )
    ) AS centred
    GROUP BY worker, data, peer;
END;
