-- For timeline.sql, from a report with the columns of task_execution_details.
WITH critical AS MATERIALIZED (
    SELECT name || ' ' || try AS key
    FROM critical_attempts(:run_id) INNER JOIN task USING (task_id)
    WHERE run_id = :run_id
)

SELECT
    record = 'attempt' AS is_attempt,
    0 AS attempts,
    cores,
    lane,
    try,
    task || ' ' || try IN (SELECT key FROM critical) AS is_critical,
    role = 'recovery' AS is_recovery,
    from_s,
    start_s,
    end_s,
    to_s,
    execution_s,
    worker,
    task,
    category,
    outcome,
    reason
FROM ({{report}}) AS report
