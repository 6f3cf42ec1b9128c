-- Rows of [the report's columns, x, the rows that it stands for]. Where there are too many, those
-- that would cover one another give way to the highest. One that stands alone always stays.
WITH point AS MATERIALIZED (
    SELECT
        report.*,
        {{y}} AS _y{{n}},
        {{x}} AS _x,
        row_number() OVER () AS _row,
        {{series}}::text AS _series,
        {{flag}}::text AS _flag
    FROM ({{report}}) AS report
),

visible AS NOT MATERIALIZED (
    SELECT * FROM point
    WHERE _x BETWEEN coalesce(:view_from, '-infinity') AND coalesce(:view_to, 'infinity')
),

extent AS MATERIALIZED (
    SELECT
        count(*) AS in_view,
        count(*) > 3000 AS is_thinned,
        min(_x) AS low,
        nullif(max(_x) - min(_x), 0) / least(250, :view_width / 4.0) AS cell_width,
        coalesce(:view_low, least(0
            , min(_y{{n}})
        )) AS bottom,
        coalesce(:view_high, greatest(NULL
            , max(_y{{n}})
        )) AS top
    FROM visible
),

grid AS MATERIALIZED (
    SELECT
        *,
        nullif(top - bottom, 0) * {{count}} / 60 AS cell_height,
        (SELECT count(*) FROM (SELECT FROM visible GROUP BY _series) AS own) <= 12 AS has_few_series
    FROM extent
),

cell AS (
    SELECT
        coalesce((array_agg(_row))[array_position(array_agg(_y1), max(_y1))], min(_row)) AS _row,
        count(*) AS _count
    FROM visible
    GROUP BY
        CASE WHEN NOT (SELECT is_thinned FROM grid) THEN _row END,
        floor((_x - (SELECT low FROM grid)) / (SELECT cell_width FROM grid)),
        _y{{n}} IS NULL, least(61, greatest(-1, floor((_y{{n}} - (SELECT bottom FROM grid)) / (SELECT cell_height FROM grid)))),
        CASE WHEN (SELECT has_few_series FROM grid) THEN _series END,
        _flag
)

SELECT json_build_object(
    'total', (SELECT count(*) FROM point),
    'in_view', in_view,
    'rows', ARRAY(
        SELECT to_json(ARRAY[{{columns}}, to_json(_x), to_json(_count)])
        FROM point AS report
        INNER JOIN cell USING (_row)
        ORDER BY _row
    )
)
FROM extent
