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
