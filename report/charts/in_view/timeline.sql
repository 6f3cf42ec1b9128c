-- The rows in view, of a report with the columns of task_execution_details.
SELECT {{plain_columns}}
FROM ({{report}}) AS report
WHERE
    (to_s >= :view_from) IS NOT FALSE AND (from_s <= :view_to) IS NOT FALSE
    AND NOT :view_without ? coalesce(worker, 'unknown host')
