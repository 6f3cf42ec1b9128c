-- Every row, since a graph cannot be drawn in part.
WITH listed AS MATERIALIZED (
    SELECT * FROM ({{report}}) AS report
)

SELECT json_build_object(
    'total', (SELECT count(*) FROM listed),
    'rows', array(SELECT to_json(ARRAY[{{columns}}]) FROM listed AS report)
)
