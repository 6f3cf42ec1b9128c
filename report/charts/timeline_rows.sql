-- Part of timeline.sql and of timeline_summary.sql: all that is drawn of each attempt and worker.
WITH critical AS MATERIALIZED (
    SELECT name || ' ' || try AS key
    FROM critical_attempts(:run_id) INNER JOIN task USING (task_id)
    WHERE run_id = :run_id
)

SELECT
    record = 'attempt' AS is_attempt,
    task || ' ' || try IN (SELECT key FROM critical) AS is_critical,
    lane,
    try,
    cores,
    from_s,
    start_s,
    end_s,
    execution_s,
    CASE
        WHEN record = 'attempt'
            THEN coalesce(to_s, (SELECT makespan_s FROM run WHERE run_id = :run_id))
        ELSE to_s
    END AS until_s,
    worker,
    task,
    category,
    role,
    outcome,
    reason
FROM ({{report}}) AS report
