-- ---
-- needs: [lib/calls/calls, lib/calls/stated, lib/calls/totals, lib/participation/activity_graph]
-- public: [call_nodes]
-- ---

-- The tree of call paths.

-- Each call with the path of calls that leads to it.
--
-- A path is known by a hash of its caller's and its function, so no dictionary is needed.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   path: A hash of the path.
--   parent: The hash of its caller's path, or 0.
--   function_id: The ident of the function.
--   inclusive_ns: Its time with its callees.
--   exclusive_ns: Its time without its callees.
--   start_ns: When it began.
CREATE FUNCTION call_paths(of_run integer)
RETURNS TABLE (
    path bigint, parent bigint, function_id integer, inclusive_ns bigint, exclusive_ns bigint,
    start_ns bigint
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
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

-- The paths of a reduced trace, whose collectors each have their own totals.
--
-- This is PL/pgSQL, since an upgrade cannot name a kind in the transaction that adds it.
--
-- Arguments:
--   of_run: The run's id.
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
CREATE FUNCTION reduced_path_totals(of_run integer)
RETURNS TABLE (
    node bigint, parent bigint, function_id integer, calls bigint, open_calls bigint,
    inclusive_ns double precision, exclusive_ns double precision, span_ns double precision
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
BEGIN
    RETURN QUERY
    SELECT
        seq, coalesce(ref, 0), data, sum(ended)::bigint, sum(still_open)::bigint,
        sum(inclusive) FILTER (WHERE ended > 0), sum(value) FILTER (WHERE ended > 0),
        sum(inclusive + open_for)
    FROM (
        SELECT
            seq, ref, data, value, (attrs -> 'calls')::bigint AS ended,
            coalesce((attrs -> 'open_calls')::bigint, 0) AS still_open,
            (attrs -> 'inclusive')::float8 AS inclusive,
            coalesce((attrs -> 'open_for')::float8, 0) AS open_for
        FROM event
        WHERE run_id = of_run AND kind = 'path.total'
    ) AS stated
    WHERE ended + still_open > 0
    GROUP BY seq, ref, data;
END
$$;

-- The call tree over all workers, as one row per call path.
--
-- Example: SELECT function, inclusive_ns FROM call_nodes(1) WHERE parent = 0
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   node: A number that stands for the path.
--   parent: The `node` of the path that called it, or 0.
--   function: The name of the function.
--   calls: The calls that ended.
--   open_calls: The calls that never ended.
--   inclusive_ns: Their total time with callees.
--   exclusive_ns: Their total time without callees.
--   span_ns: The inclusive time, with open calls counted to the end of the trace.
CREATE FUNCTION call_nodes(of_run integer)
RETURNS TABLE (
    node bigint, parent bigint, function text, calls bigint, open_calls bigint,
    inclusive_ns double precision, exclusive_ns double precision, span_ns double precision
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH summed AS (
        SELECT
            path,
            parent,
            function_id,
            count(inclusive_ns) AS calls,
            count(*) - count(inclusive_ns) AS open_calls,
            sum(inclusive_ns::float8) AS inclusive_ns,
            sum(exclusive_ns::float8) AS exclusive_ns,
            sum(
                coalesce(inclusive_ns, (SELECT last_ns FROM trace_span(of_run)) - start_ns)::float8
            ) AS span_ns
        FROM call_paths(of_run)
        WHERE (SELECT NOT has_whole_paths(of_run))
        GROUP BY path, parent, function_id
        UNION ALL
        SELECT
            node,
            parent,
            function_id,
            sum(calls)::bigint,
            sum(open_calls)::bigint,
            sum(inclusive_ns),
            sum(exclusive_ns),
            sum(span_ns)
        FROM stated_path_totals(of_run, (SELECT last_ns FROM trace_span(of_run)))
        WHERE (SELECT has_whole_paths(of_run))
        GROUP BY node, parent, function_id
        UNION ALL
        SELECT * FROM reduced_path_totals(of_run)
    ),

    -- A profile has a row for each path, and for the first function of one, its flat row.
    profiled AS MATERIALIZED (
        SELECT
            named.value AS path,
            named.name = 'path' AS is_path,
            sum(seq)::bigint AS calls,
            sum((attrs -> 'inclusive')::float8) AS inclusive_ns,
            sum(event.value) AS exclusive_ns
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

    SELECT
        path,
        parent,
        value,
        calls,
        open_calls,
        inclusive_ns,
        exclusive_ns,
        span_ns
    FROM summed
    INNER JOIN function_names(of_run) AS named ON summed.function_id = named.id
    UNION ALL
    SELECT
        hashtextextended(path, 0),
        coalesce(hashtextextended(substring(path, '^(.*) => '), 0), 0),
        split_part(path, ' => ', -1),
        calls,
        0,
        inclusive_ns,
        exclusive_ns,
        inclusive_ns
    FROM profiled
    WHERE is_path OR (
        path IN (SELECT split_part(path, ' => ', 1) FROM profiled WHERE is_path)
        AND path NOT IN (SELECT split_part(path, ' => ', -1) FROM profiled WHERE is_path)
    );
END;
