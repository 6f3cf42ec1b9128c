-- The rows of one page of a table.
SELECT {{plain_columns}}
FROM ({{report}}) AS report {{order}}
OFFSET :view_offset LIMIT :view_limit
