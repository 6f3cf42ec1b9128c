-- For a report with the columns function, depth, start_s and span_s: the rows in view, less those
-- too narrow to see where there are many.
WITH listed AS MATERIALIZED (
    SELECT * FROM ({{report}}) AS report
),

visible AS MATERIALIZED (
    SELECT * FROM listed
    WHERE
        start_s + span_s >= coalesce(:view_from, '-infinity')
        AND start_s <= coalesce(:view_to, 'infinity')
)

SELECT json_build_object(
    'total', (SELECT count(*) FROM listed),
    'in_view', (SELECT count(*) FROM visible),
    'rows', array(
        SELECT to_json(ARRAY[{{columns}}]) FROM visible AS report
        WHERE (SELECT count(*) FROM visible) <= 1000 OR span_s * :view_width >= coalesce(
            :view_to - :view_from, (SELECT max(start_s + span_s) - min(start_s) FROM listed)
        )
    )
)
