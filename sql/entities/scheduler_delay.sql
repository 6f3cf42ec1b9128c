-- ---
-- needs: [lib/util/time]
-- public: [scheduler_delay_ns]
-- ---

-- The part of an attempt that its executor's metrics do not account for, as Spark's own pages
-- define it. Null where the engine has no such metrics.
--
-- Example: SELECT try, scheduler_delay_ns(attempt) FROM attempt
--
-- Arguments:
--   of_attempt: A row of `attempt`.
CREATE FUNCTION scheduler_delay_ns(of_attempt attempt) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN (of_attempt).usage ? 'run_s' AND (of_attempt).execution_s IS NOT NULL THEN greatest(
        0,
        nanoseconds((of_attempt).execution_s)
        - length_ns((of_attempt).usage, 'deserialize_s')
        - length_ns((of_attempt).usage, 'run_s')
        - length_ns((of_attempt).usage, 'serialize_s')
    )
    END;
