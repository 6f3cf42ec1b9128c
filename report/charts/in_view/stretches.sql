-- The rows in view, of a report whose rows each cover a stretch of x.
SELECT {{plain_columns}}
FROM ({{report}}) AS report
WHERE
    ({{x_end}} >= :view_from) IS NOT FALSE AND ({{x}} <= :view_to) IS NOT FALSE
    AND NOT :view_without ? coalesce({{series}}::text, 'unknown')
