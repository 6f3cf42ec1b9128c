-- Rows of [from, to, series, each y], for a report with a row per stretch of x and series. The 7
-- largest series keep their names, and the rest are summed under null.
WITH point AS MATERIALIZED (
    SELECT
        {{y}} AS y{{n}},
        {{x}} AS x,
        {{x_end}} AS x_end,
        {{series}}::text AS series
    FROM ({{report}}) AS report
),

ranked AS MATERIALIZED (
    SELECT
        series,
        row_number() OVER (ORDER BY sum(y1 * (x_end - x)) DESC NULLS LAST, count(*) DESC, series)
        AS rank
    FROM point
    GROUP BY series
),

part AS (
    SELECT
        x,
        min(rank) AS rank,
        json_build_array(
            x, x_end,
            CASE WHEN max(rank) <= 7 OR (SELECT count(*) FROM ranked) = 8 THEN min(point.series) END
            , sum(y{{n}}) -- noqa: L019
        ) AS fields
    FROM point
    INNER JOIN ranked ON coalesce(point.series, '') = coalesce(ranked.series, '')
    WHERE x_end >= coalesce(:view_from, '-infinity') AND x <= coalesce(:view_to, 'infinity')
    GROUP BY x, x_end, least(rank, 8)
)

SELECT json_build_object(
    'total', (SELECT count(*) FROM point),
    'series', (SELECT count(*) FROM ranked),
    'names', array(SELECT series FROM ranked WHERE rank <= 8 ORDER BY rank),
    'rows', array(SELECT fields FROM part ORDER BY rank, x)
)
