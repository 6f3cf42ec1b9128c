-- For step.sql.
SELECT
    0 AS series_id,
    1 AS y,
    created_s AS from_s,
    NULL::float8 AS to_s,
    size_bytes::float8 AS amount
FROM file
WHERE run_id = :run_id AND size_bytes IS NOT NULL
