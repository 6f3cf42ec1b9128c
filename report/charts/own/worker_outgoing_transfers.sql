-- For step.sql: each transfer starts and ends.
SELECT
    from_worker_id AS series_id,
    1 AS y,
    unnest(ARRAY[start_s, end_s]) AS x,
    unnest(ARRAY[1, -1]) AS delta
FROM transfer
WHERE run_id = :run_id AND route IN ('between_workers', 'to_manager')
