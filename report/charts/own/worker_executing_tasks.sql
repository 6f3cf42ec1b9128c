-- For step.sql.
SELECT
    worker_id AS series_id,
    1 AS y,
    time_s AS x,
    delta
FROM task_state_change
WHERE run_id = :run_id AND state IN ('executing', 'sent') AND is_work(role)
