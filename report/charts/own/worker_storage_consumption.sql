-- For step.sql.
SELECT
    worker_id AS series_id,
    1 AS y,
    time_s AS x,
    coalesce(delta * size_bytes, 0)::float8 AS delta
FROM replica_change
WHERE run_id = :run_id
