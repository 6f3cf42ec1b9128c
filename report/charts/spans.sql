-- Rows of [the report's columns, from, to, the rows that it stands for], for a report with a row
-- per stretch of x. Where there are too many, those of a series that start in one pixel are merged.
-- `names` has the series, also those that are out of view.
WITH point AS MATERIALIZED (
    SELECT
        report.*,
        {{x}} AS _x,
        {{x_end}} AS _x_end,
        row_number() OVER () AS _row,
        {{series}}::text AS _series
    FROM ({{report}}) AS report
),

visible AS MATERIALIZED (
    SELECT * FROM point
    WHERE _x_end >= coalesce(:view_from, '-infinity') AND _x <= coalesce(:view_to, 'infinity')
),

grain AS MATERIALIZED (
    SELECT
        count(*) AS in_view,
        CASE WHEN count(*) > 2000 THEN
            nullif(coalesce(:view_to, max(_x_end)) - coalesce(:view_from, min(_x)), 0) / :view_width
        END AS width
    FROM visible
),

cell AS (
    SELECT
        min(_row) AS _row,
        min(_x) AS _from,
        max(_x_end) AS _to,
        count(*) AS _count
    FROM visible
    GROUP BY _series, coalesce(floor(_x / (SELECT width FROM grain)), _row)
)

SELECT json_build_object(
    'total', (SELECT count(*) FROM point),
    'in_view', in_view,
    'names', array(SELECT _series FROM point GROUP BY _series ORDER BY min(_row) LIMIT 1000),
    'rows', array(
        SELECT to_json(ARRAY[{{columns}}, to_json(_from), to_json(_to), to_json(_count)])
        FROM point AS report
        INNER JOIN cell USING (_row)
        ORDER BY _row
    )
)
FROM grain
