-- ---
-- public: [arrived_s, stopped_s, left_s, held_cores, is_failure]
-- ---

-- An attempt's stay on its worker. Engines log different steps, and these functions choose among
-- them. They take `anyelement`, since on Citus a row has the type of its shard and not `attempt`.

-- When an attempt took its place on a worker: its dispatch, or where that is not logged, its start.
-- Null if it never got there.
--
-- Example: SELECT arrived_s(attempt) - ready_s AS queued_s FROM attempt
--
-- Arguments:
--   of_attempt: A row of `attempt`.
CREATE FUNCTION arrived_s(of_attempt anyelement) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$
SELECT coalesce((of_attempt).dispatch_s, (of_attempt).start_s)
$$;

-- When an attempt's command stopped running, by itself or not. Null while it runs.
--
-- Example: SELECT stopped_s(attempt) - start_s AS running_s FROM attempt
--
-- Arguments:
--   of_attempt: A row of `attempt`.
CREATE FUNCTION stopped_s(of_attempt anyelement) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$
SELECT least((of_attempt).end_s, (of_attempt).abort_s, (of_attempt).done_s)
$$;

-- When an attempt gave up its place on its worker. Null while it is there. An engine that sends
-- attempts to workers itself, and so logs `sent_s`, keeps the place until it hears of the end.
-- Under a batch system, the place is free at the end itself.
--
-- Example: SELECT left_s(attempt) - arrived_s(attempt) AS on_worker_s FROM attempt
--
-- Arguments:
--   of_attempt: A row of `attempt`.
CREATE FUNCTION left_s(of_attempt anyelement) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$
SELECT least(
    CASE WHEN (of_attempt).sent_s IS NULL THEN (of_attempt).end_s END,
    (of_attempt).reported_s,
    (of_attempt).abort_s,
    (of_attempt).collected_s,
    (of_attempt).done_s
)
$$;

-- The cores that an attempt keeps from others. Where the log gives none, that is taken to be one.
--
-- Example: SELECT sum(held_cores(attempt) * execution_s) AS core_s FROM attempt
--
-- Arguments:
--   of_attempt: A row of `attempt`.
CREATE FUNCTION held_cores(of_attempt anyelement) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS $$
SELECT coalesce(nullif((of_attempt).cores, 0), 1)
$$;

-- Whether an attempt went wrong: it failed, or was lost with its worker. A cancelled one did not.
--
-- Example: SELECT count(*) FROM attempt WHERE is_failure(outcome)
--
-- Arguments:
--   outcome: An attempt's `outcome`.
CREATE FUNCTION is_failure(outcome text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN outcome IN ('failed', 'lost');
