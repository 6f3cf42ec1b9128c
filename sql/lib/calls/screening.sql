-- ---
-- needs: [lib/calls/anomalies]
-- ---

-- The method `tail` on a stream, for `load --keep anomalies`. Each model is a running histogram
-- with 32 bins to a doubling, so a percentile is off by at most 1.1%. A bin is its model << 16 and
-- its number.

-- The median and the 97th percentile of each model's histogram.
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
CREATE FUNCTION binned_models(bins bigint[], counts bigint[])
RETURNS TABLE (model integer, calls bigint, median_ns double precision, tail_ns double precision)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT
        model,
        min(calls)::bigint,
        2 ^ ((min(number) FILTER (WHERE so_far >= 0.5::float8 * calls) + 0.5::float8) / 32),
        2 ^ ((min(number) FILTER (WHERE 100 * so_far >= 97 * calls) + 0.5::float8) / 32)
    FROM (
        SELECT
            (bin >> 16)::integer AS model,
            bin & 65535 AS number,
            sum(n::float8)
            OVER (PARTITION BY bin >> 16 ORDER BY bin ROWS UNBOUNDED PRECEDING) AS so_far,
            sum(n::float8) OVER (PARTITION BY bin >> 16) AS calls
        FROM (SELECT
            unnest(bins) AS bin,
            unnest(counts) AS n) AS listed
    ) AS summed
    GROUP BY model
    ORDER BY model;
END;

-- Adds a batch to the histograms, and gives the positions of its anomalies. With a model's first
-- one goes the call nearest its median, and the model is then listed as `shown`.
--
-- Arguments:
--   models: The model of each call of the batch.
--   times: The exclusive time of each, in nanoseconds.
--   bins: The bins of all histograms.
--   counts: The number of calls in each of those bins.
--   shown: The models of which a normal call has been kept already.
--
-- Columns:
--   kept: The positions in the batch of the calls to keep.
CREATE FUNCTION screen_calls(
    models integer[], times bigint[],
    INOUT bins bigint[], INOUT counts bigint[], INOUT shown integer[], OUT kept integer[]
)
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET jit = off SET work_mem = '64MB'
AS $$
DECLARE
    cuts float8[];
    medians float8[];
    unshown integer[];
BEGIN
    SELECT array_agg(bin), array_agg(n) INTO bins, counts
    FROM (
        SELECT bin, sum(n)::bigint AS n
        FROM (
            SELECT
                model::bigint << 16 | floor(ln((ns + 1)::float8) * (32 / ln(2::float8)))::bigint
                AS bin,
                1::float8 AS n
            FROM (SELECT unnest(models) AS model, unnest(times) AS ns) AS sample
            UNION ALL
            SELECT unnest(bins), unnest(counts)::float8
        ) AS every
        GROUP BY bin, NULL::xid
    ) AS merged;

    SELECT
        array_agg(coalesce(tail_cut_ns(calls, tail_ns), 'infinity') ORDER BY model),
        array_agg(coalesce(median_ns, 0) ORDER BY model)
    INTO cuts, medians
    FROM binned_models(bins, counts)
    RIGHT JOIN generate_series(
        1, (SELECT max(bin >> 16)::integer FROM unnest(bins) AS bin)
    ) AS model USING (model);

    kept := ARRAY(
        SELECT i FROM (SELECT generate_series(1, cardinality(times)) AS i) AS listed
        WHERE times[i] > cuts[models[i]]
    );
    unshown := ARRAY(SELECT models[i] FROM unnest(kept) AS i EXCEPT SELECT unnest(shown));
    IF unshown <> '{}' THEN
        shown := shown || unshown;
        kept := kept || ARRAY(
            SELECT DISTINCT ON (models[i]) i
            FROM (SELECT generate_series(1, cardinality(times)) AS i) AS listed
            WHERE models[i] = ANY(unshown) AND times[i] <= cuts[models[i]]
            ORDER BY models[i], abs(times[i] - medians[models[i]]), i
        );
    END IF;
END
$$;
