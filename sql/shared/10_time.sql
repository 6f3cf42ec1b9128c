CREATE OR REPLACE FUNCTION seconds(ns bigint) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ns::double precision / 1e9::double precision;
COMMENT ON FUNCTION seconds IS 'Nanoseconds as seconds.';

CREATE OR REPLACE FUNCTION elapsed(from_s double precision, to_s double precision)
RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN round((to_s - from_s) * 1e9::double precision) / 1e9::double precision;
COMMENT ON FUNCTION elapsed IS
'`to_s - from_s` to the nanosecond, so that it prints as 0.1 and not as 0.09999999999999964.';

CREATE OR REPLACE FUNCTION last_before(time_s double precision, sorted_s double precision[])
RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN sorted_s[width_bucket(time_s, sorted_s)];
COMMENT ON FUNCTION last_before IS 'The last of some sorted times that is not after `time_s`.';

CREATE OR REPLACE FUNCTION time_text(s double precision) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN s = 0 THEN '0 s'
    WHEN abs(s) < 0.001 THEN round(s::numeric * 1e6, 1)::text || ' µs'
    WHEN abs(s) < 1 THEN round(s::numeric * 1e3, 1)::text || ' ms'
    WHEN abs(s) < 120 THEN round(s::numeric, 1)::text || ' s'
    WHEN abs(s) < 7200 THEN round(s::numeric / 60, 1)::text || ' min'
    ELSE round(s::numeric / 3600, 1)::text || ' h'
END;
COMMENT ON FUNCTION time_text IS 'Seconds for a sentence, such as `2.5 ms`.';

CREATE OR REPLACE FUNCTION rounded(x double precision) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN x = trunc(x) THEN x ELSE round(x::numeric, 12)::double precision END;
COMMENT ON FUNCTION rounded IS
'To twelve decimals, which hides the order in which floats were summed.';
