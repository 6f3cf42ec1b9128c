-- ---
-- public: [pooled]
-- ---

-- Adds one group to the state of the aggregate pooled().
--
-- Arguments:
--   state: The count, sum, `m2`, `m3` and `m4` of the groups so far.
--   n: The group's count.
--   total: The group's sum.
--   m2: The sum of the squares of their deviations from the mean.
--   m3: The sum of the cubes of their deviations from the mean.
--   m4: The sum of the fourth powers of their deviations from the mean.
CREATE FUNCTION pool_moments(
    state float8[], n float8, total float8, m2 float8, m3 float8, m4 float8
) RETURNS float8[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
AS $$
DECLARE
    pool_n CONSTANT float8 := state[1];
    pool_total CONSTANT float8 := state[2];
    pool_m2 CONSTANT float8 := state[3];
    pool_m3 CONSTANT float8 := state[4];
    pool_m4 CONSTANT float8 := state[5];
    mean CONSTANT float8 := (pool_total + total) / nullif(pool_n + n, 0);
    -- How far the pool's mean and the group's lie from the mean of both.
    a CONSTANT float8 := coalesce(pool_total / nullif(pool_n, 0) - mean, 0);
    b CONSTANT float8 := coalesce(total / nullif(n, 0) - mean, 0);
BEGIN
    RETURN ARRAY[
        pool_n + n,
        pool_total + total,
        pool_m2 + pool_n * a ^ 2 + m2 + n * b ^ 2,
        pool_m3 + 3 * a * pool_m2 + pool_n * a ^ 3 + m3 + 3 * b * m2 + n * b ^ 3,
        pool_m4 + 4 * a * pool_m3 + 6 * a ^ 2 * pool_m2 + pool_n * a ^ 4
        + m4 + 4 * b * m3 + 6 * b ^ 2 * m2 + n * b ^ 4
    ];
END
$$;

-- The result of the aggregate pooled().
--
-- Arguments:
--   state: The count, sum, `m2`, `m3` and `m4` of all groups.
CREATE FUNCTION moments_shape(state float8[]) RETURNS float8[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (
    SELECT ARRAY[
        total / nullif(n, 0),
        sqrt(m2 / nullif(greatest(0, n - 1), 0)),
        -- Values that are all the same may leave a rounding error for a variance.
        CASE WHEN m2 * n > 1e-20 * total ^ 2 THEN sqrt(n) * m3 / m2 ^ 1.5 ELSE 0 * abs(m3) END,
        CASE WHEN m2 * n > 1e-20 * total ^ 2 THEN n * m4 / m2 ^ 2 - 3 ELSE 0 * m4 END
    ]
    FROM (VALUES (state[1], state[2], state[3], state[4], state[5])) AS pool (n, total, m2, m3, m4)
);

-- Combines groups into the mean, the standard deviation (over n - 1), the skewness and the excess
-- kurtosis of all their values, as an array of those four. It takes each group's count, sum, `m2`,
-- `m3` and `m4`.
--
-- Example: SELECT pooled(calls, sum, m2, m3, m4) FROM function_totals(1)
CREATE AGGREGATE pooled(float8, float8, float8, float8, float8) (
    SFUNC = pool_moments, STYPE = float8[], INITCOND = '{0,0,0,0,0}', FINALFUNC = moments_shape,
    PARALLEL = SAFE
);
