-- For each series, bins of [first x, last x, rows, and for each y its least, greatest and last].
-- All that lies before the range is one bin, and so is all after it, which gives its first y.
WITH point AS MATERIALIZED (
    SELECT
        {{y}} AS y{{n}},
        {{x}} AS x,
        {{series}}::text AS series
    FROM ({{report}}) AS report
),

extent AS MATERIALIZED (
    SELECT
        coalesce(:view_from, min(x)) AS low,
        coalesce(:view_to, max(x)) AS high,
        count(*) AS total,
        count(*) FILTER (
            WHERE x BETWEEN coalesce(:view_from, '-infinity') AND coalesce(:view_to, 'infinity')
        ) AS in_view,
        25000 / (1 + {{count}}) AS most_bins
    FROM point
),

-- Null if every row fits.
grain AS MATERIALIZED (
    SELECT nullif(high - low, 0) / greatest(10, least(
        :view_width, most_bins / (SELECT count(*) FROM (SELECT FROM point GROUP BY series) AS own)
    )) AS width
    FROM extent
    WHERE in_view > least(most_bins, 4 * :view_width)
),

bin AS (
    SELECT
        series,
        min(x) AS x,
        ARRAY[min(x), max(x), count(*)
            , min(y{{n}}), max(y{{n}}), (array_agg(y{{n}}))[array_position(array_agg(x), CASE WHEN key = 'infinity' THEN min(x) ELSE max(x) END)]
        ] AS numbers
    FROM (
        SELECT
            *,
            CASE
                WHEN x < :view_from THEN '-infinity'
                WHEN x > :view_to THEN 'infinity'
                ELSE coalesce(floor((x - (SELECT low FROM extent)) / (SELECT width FROM grain)), x)
            END AS key
        FROM point
        WHERE x IS NOT NULL
    ) AS placed
    GROUP BY series, key
)

SELECT json_build_object(
    'total', total,
    'in_view', in_view,
    'bin_width', (SELECT width FROM grain),
    'series', ARRAY(
        SELECT json_build_object('name', series, 'bins', array_agg(numbers ORDER BY x))
        FROM bin
        GROUP BY series
        ORDER BY series
    )
)
FROM extent
