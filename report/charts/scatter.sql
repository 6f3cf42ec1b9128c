-- Rows of [the report's columns, x, the rows that it stands for]. Where there are too many, those
-- that would cover one another give way to the highest. One that stands alone always stays.
-- `names` has the series, also those that are out of view.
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

marked AS NOT MATERIALIZED (
    SELECT
        *,
        _x IS NOT NULL AND (_x BETWEEN :view_from AND :view_to) IS NOT FALSE AS _is_visible
    FROM point
),

extent AS MATERIALIZED (
    SELECT
        _series,
        _is_visible,
        count(*) AS row_count,
        min(_x) AS low,
        max(_x) AS high,
        coalesce(:view_low, least(
            min(_y{{n}}),
            0
        )) AS bottom,
        coalesce(:view_high, greatest(
            max(_y{{n}}),
            NULL
        )) AS top
    FROM marked
    GROUP BY _series, _is_visible, NULL::xid -- as in line.sql
),

grid AS MATERIALIZED (
    SELECT
        coalesce(sum(row_count), 0) AS in_view,
        sum(row_count) > 3000 AS is_thinned,
        count(*) <= 12 AS has_few_series,
        min(low) AS low,
        min(bottom) AS bottom,
        nullif(max(high) - min(low), 0) / least(200, :view_width / 5.0) AS cell_width,
        nullif(max(top) - min(bottom), 0) * {{count}} / 50 AS cell_height
    FROM extent
    WHERE _is_visible
),

cell AS (
    SELECT
        coalesce((array_agg(_row))[array_position(array_agg(_y1), max(_y1))], min(_row)) AS _row,
        count(*) AS _count
    FROM marked
    WHERE _is_visible
    GROUP BY
        CASE WHEN not(SELECT is_thinned FROM grid) THEN _row END,
        floor((_x - (SELECT low FROM grid)) / (SELECT cell_width FROM grid)),
        _y{{n}} IS NULL,
        least(51, greatest(-1, floor((_y{{n}} - (SELECT bottom FROM grid)) / (SELECT cell_height FROM grid)))), -- noqa: L016
        CASE WHEN (SELECT has_few_series FROM grid) THEN _series END,
        _flag,
        NULL::xid
)

SELECT json_build_object(
    'total', (SELECT coalesce(sum(row_count), 0) FROM extent),
    'in_view', in_view,
    'names', array(SELECT DISTINCT _series FROM extent LIMIT 1000),
    'rows', array(
        SELECT to_json(ARRAY[{{columns}}, to_json(_x), to_json(_count)])
        FROM point AS report
        INNER JOIN cell USING (_row)
        ORDER BY _row
    )
)
FROM grid
