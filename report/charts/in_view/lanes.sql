-- The rows in view, of a report with the columns of activity_graph.
SELECT {{plain_columns}}
FROM ({{report}}) AS report
WHERE
    (start_s + duration_s >= :view_from) IS NOT FALSE AND (start_s <= :view_to) IS NOT FALSE
    AND NOT :view_without ?| ARRAY[activity, 'lane ' || lane]
