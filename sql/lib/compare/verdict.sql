-- ---
-- public: [verdict]
-- ---

-- How a mean changed: `new`, `gone`, `same` (within 2%), `higher` or `lower` (by Welch's test at
-- 99%), `noise`, or `untested` where no spread is known.
--
-- Example: SELECT verdict(5, 10.0, 0.2, 5, 12.0, 0.3)
--
-- Arguments:
--   n_a: The number of values on side A.
--   mean_a: Their mean.
--   deviation_a: Their standard deviation, or null.
--   n_b: The number of values on side B.
--   mean_b: Their mean.
--   deviation_b: Their standard deviation, or null.
CREATE FUNCTION verdict(
    n_a float8, mean_a float8, deviation_a float8, n_b float8, mean_b float8, deviation_b float8
) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    -- A side with one value is given the other's spread.
    WITH spread AS (
        SELECT
            coalesce(deviation_a, deviation_b) ^ 2 / n_a AS a,
            coalesce(deviation_b, deviation_a) ^ 2 / n_b AS b
    ),

    welch AS (
        SELECT
            sqrt(a + b) AS error,
            floor(1e-9 + CASE
                WHEN least(n_a, n_b) < 2 OR a + b = 0 THEN greatest(n_a, n_b, 2) - 1
                ELSE (a + b) ^ 2 / (a ^ 2 / (n_a - 1) + b ^ 2 / (n_b - 1))
                END) AS freedom
        FROM spread
    )

    SELECT CASE
        WHEN mean_a IS NULL THEN 'new'
        WHEN mean_b IS NULL THEN 'gone'
        WHEN abs(mean_b - mean_a) <= 0.02 * abs(mean_a) THEN 'same'
        WHEN error IS NULL THEN 'untested'
        -- Student's t at 99%, both tails. The formula is within 1% of it above 4 degrees.
        WHEN abs(mean_b - mean_a) <= error * CASE
            WHEN freedom <= 4 THEN (ARRAY[63.657, 9.925, 5.841, 4.604])[greatest(1, freedom)]
            ELSE 2.576 + 4.92 / (freedom - 1.62)
            END THEN 'noise'
        WHEN mean_b > mean_a THEN 'higher'
        ELSE 'lower'
        END
    FROM welch;
END;
