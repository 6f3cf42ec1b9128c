-- What a step chart draws of one level, which some changes raise and others lower. Changes at one
-- instant count together, and levels are told from 0 before the first.
--
-- Only a bin's extremes need the changes in order. Where each is by 1, the level at a time is the
-- rises until then less the falls, and two binary searches cost half of what a running sum does.
--
-- Arguments:
--   rises: The times at which it rises, in any order.
--   falls: Those at which it falls.
--   amounts: By how much each of the rises and then of the falls changes it. Null if all by 1.
--   low: Where bin 0 starts.
--   width: The width of a bin.
--
-- Columns:
--   bin: Its number. Only bins with a change have a row.
--   first_x: The time of its first change.
--   last_x: That of its last.
--   changes: How many it has.
--   net: Their sum.
--   moment: The sum of each times its time.
--   lowest: The least level that one of its instants leaves.
--   highest: The greatest.
CREATE FUNCTION level_bins(
    rises float8[], falls float8[], amounts float8[], low float8, width float8
)
RETURNS TABLE (
    bin float8, first_x float8, last_x float8, changes bigint, net float8, moment float8,
    lowest float8, highest float8
)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH sorted AS MATERIALIZED (
        SELECT
            ARRAY(SELECT unnest(rises) AS x ORDER BY x) AS ups,
            ARRAY(SELECT unnest(falls) AS x ORDER BY x) AS downs
    ),

    side AS (
        SELECT
            floor((x - low) / width) AS bin,
            min(x) AS first_x,
            max(x) AS last_x,
            count(*) AS net,
            sum(x) AS moment,
            max(nth - width_bucket(x, (SELECT downs FROM sorted))) AS level
        FROM (
            SELECT
                unnest(ups) AS x,
                generate_series(1, cardinality(ups)) AS nth
            FROM sorted
        ) AS rise
        GROUP BY bin
        UNION ALL
        SELECT
            floor((x - low) / width) AS bin,
            min(x),
            max(x),
            -count(*),
            -sum(x),
            min(width_bucket(x, (SELECT ups FROM sorted)) - nth)
        FROM (
            SELECT
                unnest(downs) AS x,
                generate_series(1, cardinality(downs)) AS nth
            FROM sorted
        ) AS fall
        GROUP BY bin
    ),

    counted AS (
        SELECT
            bin,
            min(first_x) AS first_x,
            max(last_x) AS last_x,
            sum(abs(net)::integer) AS changes,
            sum(net::float8) AS net,
            sum(moment) AS moment,
            min(level) FILTER (WHERE net < 0) AS lowest,
            max(level) FILTER (WHERE net > 0) AS highest,
            width_bucket(min(first_x), (SELECT ups FROM sorted))
            - width_bucket(min(first_x), (SELECT downs FROM sorted)) AS first_level
        FROM side
        GROUP BY bin
    )

    SELECT
        bin,
        first_x,
        last_x,
        changes,
        net,
        moment,
        least(lowest, first_level),
        greatest(highest, first_level)
    FROM counted
    WHERE amounts IS NULL
    UNION ALL
    SELECT
        floor((x - low) / width) AS bin,
        min(x),
        max(x),
        count(*),
        sum(delta),
        sum(delta * x),
        min(level),
        max(level)
    FROM (
        SELECT
            x,
            delta,
            sum(delta) OVER (ORDER BY x) AS level
        FROM (
            SELECT
                unnest(rises || falls) AS x,
                unnest(amounts) AS delta
        ) AS change
    ) AS summed
    WHERE amounts IS NOT NULL
    GROUP BY bin;
END;
