-- For step.sql.
SELECT
    from_worker_id AS series_id,
    1 AS y,
    start_s AS from_s,
    end_s AS to_s,
    NULL::float8 AS amount
FROM transfer
WHERE run_id = :run_id AND route IN ('between_workers', 'to_manager')
