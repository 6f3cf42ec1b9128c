-- For step.sql: each attempt's results wait, and are fetched or given up.
SELECT
    worker_id AS series_id,
    1 AS y,
    unnest(ARRAY[
        reported_s, least(collected_s, CASE WHEN abort_s >= reported_s THEN abort_s END, done_s)
    ]) AS x,
    unnest(ARRAY[1, -1]) AS delta
FROM attempt
WHERE run_id = :run_id AND reported_s IS NOT NULL
