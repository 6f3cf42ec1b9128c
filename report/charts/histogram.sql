-- Bins of [from, to, rows].
WITH point AS MATERIALIZED (
    SELECT {{x}} AS x FROM ({{report}}) AS report
),

visible AS NOT MATERIALIZED (
    SELECT x FROM point
    WHERE x BETWEEN coalesce(:view_from, '-infinity') AND coalesce(:view_to, 'infinity')
),

extent AS MATERIALIZED (
    SELECT
        count(*) AS in_view,
        min(x) AS low,
        coalesce(nullif(max(x) - min(x), 0) / 40, 1) AS width
    FROM visible
),

bin AS (
    SELECT
        least(39, floor((x - (SELECT low FROM extent)) / (SELECT width FROM extent))) AS number,
        count(*) AS row_count
    FROM visible
    GROUP BY number
)

SELECT json_build_object(
    'total', (SELECT count(*) FROM point),
    'in_view', in_view,
    'bins', array(
        SELECT ARRAY[low + number * width, low + (number + 1) * width, row_count]
        FROM bin ORDER BY number
    )
)
FROM extent
