-- The rows in view, of a report with one x for each.
SELECT {{plain_columns}}
FROM (
    SELECT
        report.*,
        {{x}} AS _x
    FROM ({{report}}) AS report
) AS report
WHERE
    (_x >= :view_from) IS NOT FALSE AND (_x <= :view_to) IS NOT FALSE
    AND ({{first_y}} >= :view_low) IS NOT FALSE AND ({{first_y}} <= :view_high) IS NOT FALSE
    AND NOT :view_without ? coalesce({{series}}::text, 'unknown')
