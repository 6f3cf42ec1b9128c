-- For step.sql.
SELECT
    worker_id AS series_id,
    1 AS y,
    start_s AS from_s,
    end_s AS to_s,
    NULL::float8 AS amount
FROM attempt_phase
WHERE
    run_id = :run_id AND phase IN ('executing', 'sent')
    AND task_id NOT IN (SELECT task_id FROM workless_task WHERE run_id = :run_id)
