-- For step.sql. An attempt's results wait until they are fetched or given up.
SELECT
    worker_id AS series_id,
    1 AS y,
    reported_s AS from_s,
    least(collected_s, CASE WHEN abort_s >= reported_s THEN abort_s END, done_s) AS to_s,
    NULL::float8 AS amount
FROM attempt
WHERE run_id = :run_id
