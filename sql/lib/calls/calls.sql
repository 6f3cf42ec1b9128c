-- ---
-- public: [function_names, calls]
-- ---

-- The name for each `function_id` of a run.
CREATE FUNCTION function_names(of_run integer) RETURNS TABLE (id integer, value text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT id, value FROM ident WHERE run_id = of_run AND name = 'function';
END;

-- The stored calls of a run, or of one function. One that never ends has null times. `caller` is
-- the `ordinal` of another on its worker, and `call_index` counts a function's calls there from 0.
-- A call is outermost unless it lies in a finished one of the same function.
CREATE FUNCTION calls(of_run integer, of_function integer DEFAULT NULL)
RETURNS TABLE (
    worker_id integer, ordinal bigint, caller bigint, function_id integer, call_index bigint,
    start_ns bigint, inclusive_ns bigint, exclusive_ns bigint, is_outermost boolean
)
LANGUAGE sql STABLE
BEGIN ATOMIC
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
    WHERE run_id = of_run AND kind = 'span.kept' AND (data = of_function) IS NOT FALSE;
END;
