-- ---
-- needs: [lib/util/runs]
-- public: [function_names, calls]
-- ---

-- Whether a span's function is its operator, as in a timeline whose every span is `Processing`.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION has_operator_calls(of_run integer) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN has_setting(of_run, 'operators_are_functions');

-- The name of each function of a run.
--
-- Example: SELECT * FROM function_names(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   id: Its `function_id`.
--   value: Its name.
CREATE FUNCTION function_names(of_run integer) RETURNS TABLE (id integer, value text)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        id,
        value
    FROM ident WHERE
        run_id = of_run
        AND name = (SELECT CASE WHEN has_operator_calls(of_run)
            THEN 'operator' ELSE 'function' END);
END;

-- The stored calls of a function trace. A call that never ends has null times.
--
-- Example: SELECT function_id, max(exclusive_ns) FROM calls(1) GROUP BY function_id
--
-- Arguments:
--   of_run: The run's id.
--   of_function: If given, only the calls of this `function_id`.
--
-- Columns:
--   worker_id: The worker.
--   ordinal: The place of the call among those entered on its worker.
--   caller: The `ordinal` of the call that it was made from, on the same worker.
--   function_id: The ident of the function.
--   call_index: The place of the call among its function's on that worker, from 0.
--   start_ns: When it began.
--   inclusive_ns: Its time with its callees.
--   exclusive_ns: Its time without its callees.
--   is_outermost: False if it lies inside a finished call of the same function.
CREATE FUNCTION calls(of_run integer, of_function integer DEFAULT NULL)
RETURNS TABLE (
    worker_id integer, ordinal bigint, caller bigint, function_id integer, call_index bigint,
    start_ns bigint, inclusive_ns bigint, exclusive_ns bigint, is_outermost boolean
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        span.worker,
        span.seq,
        span.ref,
        span.data,
        row_number() OVER same - 1,
        span.time_ns,
        span.dur_ns,
        span.dur_ns - least(span.dur_ns, coalesce(inner_ns, 0)),
        coalesce(max(span.time_ns + span.dur_ns) OVER same <= span.time_ns, TRUE)
    FROM (
        SELECT
            worker,
            seq,
            ref,
            time_ns,
            dur_ns,
            CASE WHEN (SELECT has_operator_calls(of_run)) THEN peer ELSE data END AS data
        FROM event
        WHERE run_id = of_run AND kind = 'span' AND worker IS NOT NULL
    ) AS span
    LEFT JOIN (
        SELECT
            worker,
            ref,
            sum(dur_ns::double precision)::bigint AS inner_ns
        FROM event
        WHERE run_id = of_run AND kind = 'span' AND ref IS NOT NULL
        GROUP BY worker, ref
    ) AS called ON span.worker = called.worker AND span.seq = called.ref
    WHERE
        (span.data IN (SELECT id FROM function_names(of_run))) IS TRUE
        AND (span.data = of_function) IS NOT FALSE
    WINDOW same AS (
        PARTITION BY span.worker::bigint << 32 | span.data ORDER BY span.seq, span.time_ns
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
    UNION ALL
    SELECT
        worker,
        seq,
        ref,
        data,
        (attrs -> 'index')::bigint,
        time_ns,
        dur_ns,
        value::bigint,
        NULL
    FROM event
    WHERE run_id = of_run AND kind = 'span.kept' AND (data = of_function) IS NOT FALSE;
END;
