-- ---
-- public: [seconds, elapsed, last_before, rounded, instant]
-- ---

-- Nanoseconds as seconds.
--
-- Example: SELECT seconds(dur_ns) FROM event
--
-- Arguments:
--   ns: The nanoseconds.
CREATE FUNCTION seconds(ns bigint) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ns::double precision / 1e9::double precision;

-- `to_s - from_s` to the nanosecond, so that it prints as 0.1 and not as 0.09999999999999964.
--
-- Example: SELECT elapsed(ready_s, start_s) AS wait_s FROM attempt
--
-- Arguments:
--   from_s: The earlier time.
--   to_s: The later time.
CREATE FUNCTION elapsed(from_s double precision, to_s double precision)
RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN round((to_s - from_s) * 1e9::double precision) / 1e9::double precision;

-- The last of some sorted times that is not after `time_s`.
--
-- Example: SELECT last_before(2.5, '{1,2,3}')
--
-- Arguments:
--   time_s: The time.
--   sorted_s: Times in rising order.
CREATE FUNCTION last_before(time_s double precision, sorted_s double precision[])
RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN sorted_s[width_bucket(time_s, sorted_s)];

-- A number rounded to twelve decimals, which hides the order in which floats were summed.
--
-- Example: SELECT rounded(avg(execution_s)) FROM attempt
--
-- Arguments:
--   x: The number.
CREATE FUNCTION rounded(x double precision) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN x = trunc(x) THEN x ELSE round(x::numeric, 12)::double precision END;

-- A time in seconds as a date, given its run's `started_at`.
--
-- Example: SELECT instant(started_at, makespan_s) AS ended_at FROM run
--
-- Arguments:
--   started_at: The run's `started_at`.
--   s: Seconds from the run's origin.
CREATE FUNCTION instant(started_at timestamptz, s float8) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE
RETURN started_at + make_interval(secs => s);

-- Seconds as whole nanoseconds.
--
-- Arguments:
--   s: The seconds.
CREATE FUNCTION nanoseconds(s double precision) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN round(s * 1e9::double precision)::bigint;

-- A length of time in an object, as nanoseconds. One that is missing or negative is 0.
--
-- Arguments:
--   usage: An object such as `attempt.usage`.
--   key: The key of a number of seconds in it.
CREATE FUNCTION length_ns(usage jsonb, key text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN greatest(0, nanoseconds((usage -> key)::double precision));
