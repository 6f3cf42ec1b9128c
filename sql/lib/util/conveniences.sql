-- ---
-- public: [median, round]
-- ---

-- What people expect in a query of their own, and PostgreSQL lacks. runsilo's SQL needs none of it.

-- The middle of some numbers, or the mean of the two in the middle.
--
-- Arguments:
--   numbers: In any order. Nulls are skipped.
CREATE FUNCTION middle_of(numbers double precision[]) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY number) FROM unnest(numbers) AS number);

-- The median of a column. Nulls are skipped.
--
-- Example: SELECT median(execution_s) FROM attempt
CREATE AGGREGATE median(double precision) (
    SFUNC = array_append, STYPE = double precision[], FINALFUNC = middle_of, PARALLEL = SAFE
);

-- A time or another measure, rounded. PostgreSQL's own `round` takes digits only with a `numeric`.
--
-- Example: SELECT round(execution_s, 1) FROM attempt
--
-- Arguments:
--   number: The value.
--   digits: How many to keep after the point.
CREATE FUNCTION round(number double precision, digits integer) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN pg_catalog.round(number::numeric, digits);

-- A large whole number, rounded. Without this, it would go to the function above and lose digits.
--
-- Example: SELECT round(time_ns, -6) FROM event
--
-- Arguments:
--   number: The value.
--   digits: How many to keep after the point, or if it is negative, to drop before it.
CREATE FUNCTION round(number bigint, digits integer) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN pg_catalog.round(number::numeric, digits);
