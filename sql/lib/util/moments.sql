-- ---
-- public: [pooled]
-- ---

-- Internal to pooled.
--
-- Pools groups from their counts, sums and central moments. The state is the same five numbers.
CREATE FUNCTION pool_moments(
    own float8[], n float8, total float8, m2 float8, m3 float8, m4 float8
) RETURNS float8[]
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
    mean CONSTANT float8 := (own[2] + total) / nullif(own[1] + n, 0);
    a CONSTANT float8 := coalesce(own[2] / nullif(own[1], 0) - mean, 0);
    b CONSTANT float8 := coalesce(total / nullif(n, 0) - mean, 0);
BEGIN
    RETURN ARRAY[
        own[1] + n,
        own[2] + total,
        own[3] + own[1] * a ^ 2 + m2 + n * b ^ 2,
        own[4] + 3 * a * own[3] + own[1] * a ^ 3 + m3 + 3 * b * m2 + n * b ^ 3,
        own[5] + 4 * a * own[4] + 6 * a ^ 2 * own[3] + own[1] * a ^ 4
        + m4 + 4 * b * m3 + 6 * b ^ 2 * m2 + n * b ^ 4
    ];
END
$$;

-- Internal to pooled.
CREATE FUNCTION moments_shape(own float8[]) RETURNS float8[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY[
    own[2] / nullif(own[1], 0),
    sqrt(own[3] / nullif(greatest(0, own[1] - 1), 0)),
    -- Values that are all the same may leave a rounding error for a variance.
    CASE
        WHEN own[3] * own[1] > 1e-20 * own[2] ^ 2 THEN sqrt(own[1]) * own[4] / own[3] ^ 1.5
        ELSE 0 * abs(own[4])
    END,
    CASE
        WHEN own[3] * own[1] > 1e-20 * own[2] ^ 2 THEN own[1] * own[5] / own[3] ^ 2 - 3
        ELSE 0 * own[5]
    END
];

-- From groups' count, sum, `m2`, `m3` and `m4`, an array of the mean, the deviation (over n - 1),
-- the skewness and the excess kurtosis of them all.
CREATE AGGREGATE pooled(float8, float8, float8, float8, float8) (
    SFUNC = pool_moments, STYPE = float8[], INITCOND = '{0,0,0,0,0}', FINALFUNC = moments_shape
);
