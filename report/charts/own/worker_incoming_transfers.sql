-- For step.sql: each transfer starts and ends.
SELECT
    to_worker_id AS series_id,
    1 AS y,
    unnest(ARRAY[start_s, end_s]) AS x,
    unnest(ARRAY[1, -1]) AS delta
FROM transfer
WHERE run_id = :run_id AND to_worker_id IN (SELECT worker_id FROM worker WHERE run_id = :run_id)
