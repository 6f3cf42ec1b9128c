-- ---
-- needs: [lib/calls/anomalies]
-- ---

-- The method `tail` on a stream, for `load --keep anomalies`. Each model is a running histogram
-- with 32 bins to a doubling, so a percentile is off by at most 1.1%. A bin is its model << 16 and
-- its number.

-- What the method makes of each model's histogram.
--
-- Arguments:
--   bins: The bins of all histograms.
--   counts: The number of calls in each of those bins.
--
-- Columns:
--   model: The number of the model.
--   calls: How many calls it has seen.
--   median_ns: Their median exclusive time.
--   tail_ns: The 97th percentile of that.
--   cut_ns: The time above which a call is flagged. Null if there are too few to judge by.
--   beyond_cut: The calls in the bins that lie wholly above that.
CREATE FUNCTION binned_models(bins bigint[], counts bigint[])
RETURNS TABLE (
    model integer, calls bigint, median_ns double precision, tail_ns double precision,
    cut_ns double precision, beyond_cut bigint
)
LANGUAGE sql IMMUTABLE PARALLEL SAFE SET jit = off SET enable_nestloop = off
BEGIN ATOMIC
    WITH summed AS MATERIALIZED (
        SELECT
            (bin >> 16)::integer AS model,
            bin & 65535 AS number,
            n,
            sum(n::float8)
            OVER (PARTITION BY bin >> 16 ORDER BY bin ROWS UNBOUNDED PRECEDING) AS so_far,
            sum(n::float8) OVER (PARTITION BY bin >> 16) AS calls
        FROM unnest(bins, counts) AS listed (bin, n)
    ),

    fitted AS (
        SELECT
            model,
            min(calls)::bigint AS calls,
            2 ^ ((min(number) FILTER (WHERE 2 * so_far >= calls) + 0.5::float8) / 32) AS median_ns,
            2 ^ ((min(number) FILTER (WHERE 100 * so_far >= 97 * calls) + 0.5::float8) / 32)
            AS tail_ns
        FROM summed
        GROUP BY model
    ),

    cut AS MATERIALIZED (
        SELECT
            *,
            tail_cut_ns(calls, tail_ns, median_ns) AS cut_ns,
            32 * ln(1 + tail_cut_ns(calls, tail_ns, median_ns)) / ln(2::float8) AS cut_number
        FROM fitted
    )

    SELECT
        model,
        calls,
        median_ns,
        tail_ns,
        cut_ns,
        coalesce(beyond.n, 0)
    FROM cut
    LEFT JOIN (
        SELECT
            model,
            sum(n)::bigint AS n
        FROM summed INNER JOIN cut USING (model)
        WHERE number > cut_number
        GROUP BY model
    ) AS beyond USING (model)
    ORDER BY model;
END;

-- How many more calls of each function a full load would flag than a reduced run has kept. It is a
-- least number, since the calls in the bin of the cut are not counted.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   function_id: The ident of the function.
--   calls: How many were dropped.
CREATE FUNCTION dropped_anomalies(of_run integer) RETURNS TABLE (function_id integer, calls bigint)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        function_id,
        sum(calls)::bigint
    FROM (
        SELECT
            data AS function_id,
            ref AS calls
        FROM event
        WHERE run_id = of_run AND kind = 'span.model'
        UNION ALL
        SELECT
            function_id,
            -1
        FROM judged_calls(of_run)
        WHERE EXISTS (SELECT FROM event WHERE run_id = of_run AND kind = 'span.model' AND ref > 0)
    ) AS counted
    GROUP BY function_id
    HAVING sum(calls) > 0;
END;
