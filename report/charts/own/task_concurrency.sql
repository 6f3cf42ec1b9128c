-- For step.sql. A recovery task is not counted as done.
SELECT
    0 AS series_id,
    CASE state
        WHEN 'waiting' THEN 1 WHEN 'committing' THEN 2 WHEN 'executing' THEN 3 WHEN 'sent' THEN 4
        WHEN 'retrieving' THEN 5 ELSE 6
    END AS y,
    time_s AS x,
    delta
FROM task_state_change
WHERE
    run_id = :run_id AND is_work(role)
    AND (role != 'recovery' OR state NOT IN ('succeeded', 'failed', 'cancelled'))
