-- ---
-- public: [scheduler_delay_ns]
-- ---

-- The part of an attempt that its executor's metrics do not account for, as Spark's own pages
-- define it. Null where the engine has no such metrics.
--
-- Example: SELECT try, scheduler_delay_ns(attempt) FROM attempt
--
-- Arguments:
--   of_attempt: A row of `attempt`.
CREATE FUNCTION scheduler_delay_ns(of_attempt anyelement) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$
SELECT CASE
    WHEN (of_attempt).usage ? 'run_s' AND (of_attempt).execution_s IS NOT NULL THEN greatest(
        0,
        round(1e9::float8 * (of_attempt).execution_s)
        - greatest(0, round(1e9::float8 * ((of_attempt).usage -> 'deserialize_s')::float8))
        - greatest(0, round(1e9::float8 * ((of_attempt).usage -> 'run_s')::float8))
        - greatest(0, round(1e9::float8 * ((of_attempt).usage -> 'serialize_s')::float8))
    )::bigint
    END
$$;
