-- For step.sql.
SELECT
    to_worker_id AS series_id,
    1 AS y,
    start_s AS from_s,
    end_s AS to_s,
    NULL::float8 AS amount
FROM transfer
WHERE run_id = :run_id AND to_worker_id IN (SELECT worker_id FROM worker WHERE run_id = :run_id)
