-- For step.sql. Shares are whole numbers of 2^-32, so that they add up and cancel exactly.
SELECT
    worker_id AS series_id,
    1 AS y,
    time_s AS x,
    delta * round(coalesce(size_bytes, 0) * 429496729600::float8 / disk_bytes) / 4294967296 AS delta
FROM replica_change
INNER JOIN worker USING (run_id, worker_id)
WHERE run_id = :run_id AND disk_bytes > 0
