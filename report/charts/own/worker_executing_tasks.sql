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
    AND NOT EXISTS (
        SELECT FROM task
        WHERE
            task.run_id = :run_id AND task.task_id = attempt_phase.task_id
            AND role != 'user' AND NOT is_work(role)
    )
