-- ---
-- needs: [lib/calls/calls]
-- ---

-- The quick way to a trace's figures, where its tracer has stated each call's path and exclusive
-- time. The results are those that calls() leads to, which works both out from the nesting.
--
-- These are PL/pgSQL, since an upgrade cannot name a kind in the transaction that adds it.

-- Whether a run's calls have their paths stated.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION has_stated_paths(of_run integer) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
BEGIN
    RETURN EXISTS (SELECT FROM event WHERE run_id = of_run AND kind = 'span.path')
        AND NOT has_operator_calls(of_run);
END
$$;

-- Whether those paths all name their callers, which a trace with very many leaves out.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION has_whole_paths(of_run integer) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
BEGIN
    RETURN has_stated_paths(of_run)
        AND NOT EXISTS (SELECT FROM event WHERE run_id = of_run AND kind = 'span.path' AND ref < 0);
END
$$;

-- Whether a function that calls itself has a call that never ends. Its paths then cannot tell which
-- of its other calls are outermost.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION has_open_recursion(of_run integer) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    functions CONSTANT integer[] := ARRAY(
        SELECT DISTINCT data FROM event WHERE run_id = of_run AND kind = 'span.path' AND value = 1
    );
BEGIN
    RETURN functions <> '{}' AND EXISTS (
        SELECT FROM event
        WHERE run_id = of_run AND kind = 'span' AND dur_ns IS NULL AND data = ANY(functions)
    );
END
$$;

-- The totals of each function on each worker, in nanoseconds.
--
-- Arguments:
--   of_run: The run's id.
--   of_inclusive: Whether the statistics are of inclusive times.
--
-- Columns:
--   worker_id: The worker.
--   function_id: The function.
--   calls: Those that ended.
--   open_calls: The others.
--   inclusive: The time in its outermost calls.
--   exclusive: The time in its calls, less that in the calls which they made.
--   sum: Of the times that the statistics are of.
--   min: The least of those.
--   max: The greatest.
--   m2: The sum of their squared distances from their mean.
--   m3: That of the cubes.
--   m4: That of the fourth powers.
CREATE FUNCTION stated_totals(of_run integer, of_inclusive boolean)
RETURNS TABLE (
    worker_id integer, function_id integer, calls bigint, open_calls bigint,
    inclusive double precision, exclusive double precision,
    sum double precision, min double precision, max double precision,
    m2 double precision, m3 double precision, m4 double precision
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
-- So that a large trace gets several cores, however many groups the other runs would suggest.
SET plan_cache_mode = force_custom_plan
SET parallel_tuple_cost = 0
AS $$
#variable_conflict use_column
DECLARE
    -- By path, its function's id, which is negated if a call of that function is under way.
    functions CONSTANT integer[] := ARRAY(
        SELECT CASE WHEN value = 1 THEN -data ELSE data END
        FROM event WHERE run_id = of_run AND kind = 'span.path' ORDER BY seq
    );
    -- By path, the time of one call of its function. Powers of the distances from that give the
    -- moments in one pass, and unlike powers of the times, they lose no digits that matter.
    typical CONSTANT float8[] := ARRAY(
        SELECT coalesce(min((
            attrs -> CASE WHEN of_inclusive THEN 'first_inclusive' ELSE 'first_exclusive' END
        )::float8) OVER (PARTITION BY data), 0)
        FROM event WHERE run_id = of_run AND kind = 'span.path' ORDER BY seq
    );
BEGIN
    RETURN QUERY
    WITH summed AS (
        -- The regr_ aggregates of one pair share their work, so this is one step a row.
        SELECT
            worker, functions[path] AS signed, count(*) AS every, count(x) AS n,
            sum(dur_ns::float8) AS inclusive, sum(value) AS exclusive,
            min(x) AS lowest, max(x) AS highest,
            regr_avgx(d * d, d) AS mean_d, regr_avgy(d * d, d) AS mean_square,
            regr_sxy(d * d, d) AS sxy, regr_syy(d * d, d) AS syy
        FROM event
        CROSS JOIN LATERAL (SELECT CASE WHEN of_inclusive THEN dur_ns ELSE value END AS x) AS timed
        CROSS JOIN LATERAL (SELECT x - typical[path] AS d) AS distance
        WHERE run_id = of_run AND kind = 'span'
        GROUP BY worker, signed, NULL::xid
    ),

    of_function AS (
        SELECT
            worker, abs(signed) AS data, sum(every)::bigint AS every, sum(n)::bigint AS n,
            sum(inclusive) FILTER (WHERE signed > 0) AS inclusive,
            sum(exclusive) AS exclusive,
            sum(CASE WHEN of_inclusive THEN inclusive ELSE exclusive END) AS total,
            min(lowest) AS lowest, max(highest) AS highest,
            sum(n * mean_d) / nullif(sum(n), 0)::float8 AS mean,
            sum(n * mean_d) AS s1,
            sum(n * mean_square) AS s2,
            sum(sxy + n * mean_d * mean_square) AS s3,
            sum(syy + n * mean_square ^ 2) AS s4
        FROM summed
        GROUP BY worker, abs(signed)
    )

    SELECT
        worker, data, n, every - n, coalesce(inclusive, 0), coalesce(exclusive, 0),
        coalesce(total, 0), lowest, highest,
        greatest(0, s2 - s1 * mean),
        coalesce(s3 - 3 * mean * s2 + 2 * s1 * mean ^ 2, 0),
        greatest(0, s4 - 4 * mean * s3 + 6 * mean ^ 2 * s2 - 3 * s1 * mean ^ 3)
    FROM of_function
    WHERE data IN (SELECT id FROM function_names(of_run));
END
$$;

-- The calls of each stated path. Paths have the hashes of call_paths().
--
-- Arguments:
--   of_run: The run's id.
--   last_ns: Where a call that never ends is taken to end.
--
-- Columns:
--   node: The path.
--   parent: Its caller's, or 0.
--   function_id: Its last function.
--   calls: Those that ended.
--   open_calls: The others.
--   inclusive_ns: The time in those that ended.
--   exclusive_ns: Less that in the calls which they made.
--   span_ns: The time in all of them.
CREATE FUNCTION stated_path_totals(of_run integer, last_ns bigint)
RETURNS TABLE (
    node bigint, parent bigint, function_id integer, calls bigint, open_calls bigint,
    inclusive_ns double precision, exclusive_ns double precision, span_ns double precision
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    nodes bigint[] := '{}';
    stated record;
BEGIN
    FOR stated IN
        SELECT declared.seq, declared.ref, declared.data, summed.*
        FROM event AS declared
        INNER JOIN (
            SELECT
                path, count(*) AS every, count(dur_ns) AS ended, sum(dur_ns::float8) AS inclusive,
                sum(value) AS exclusive,
                sum(coalesce(dur_ns, last_ns - time_ns)::float8) AS spanned
            FROM event
            WHERE run_id = of_run AND kind = 'span'
            GROUP BY path, NULL::xid
        ) AS summed ON declared.seq = summed.path
        WHERE
            declared.run_id = of_run AND declared.kind = 'span.path'
            AND declared.data IN (SELECT id FROM function_names(of_run))
        ORDER BY declared.seq
    LOOP
        parent := coalesce(nodes[stated.ref], 0);
        node := hashint8extended(stated.data, parent);
        nodes[stated.seq] := node;
        function_id := stated.data;
        calls := stated.ended;
        open_calls := stated.every - stated.ended;
        inclusive_ns := stated.inclusive;
        exclusive_ns := stated.exclusive;
        span_ns := stated.spanned;
        RETURN NEXT;
    END LOOP;
END
$$;
