-- A page of the report's rows.
WITH listed AS MATERIALIZED (
    SELECT * FROM ({{report}}) AS report {{order}}
)

SELECT json_build_object(
    'total', (SELECT count(*) FROM listed),
    'rows', array(
        SELECT to_json(ARRAY[{{columns}}]) FROM listed AS report
        OFFSET :view_offset LIMIT :view_limit
    )
)
