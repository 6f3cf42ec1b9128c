-- For timeline.sql. Of a large run, only what may be in view is read.
SELECT
    CASE WHEN reach > -2 THEN TRUE END AS is_attempt,
    attempts,
    NULL::float8 AS cores,
    lane,
    try,
    is_critical,
    is_recovery,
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
FROM (
    SELECT * FROM attempts_to_draw(:run_id)
    WHERE NOT EXISTS (SELECT FROM drawn_attempt WHERE run_id = :run_id)
    UNION ALL
    SELECT * FROM drawn_attempt
    WHERE run_id = :run_id AND reach > -2 AND coalesce(:view_from, :view_to) IS NULL
    UNION ALL
    SELECT *
    FROM drawn_between(:run_id, coalesce(:view_from, '-infinity'), coalesce(:view_to, 'infinity'))
    WHERE coalesce(:view_from, :view_to) IS NOT NULL
    UNION ALL
    SELECT * FROM drawn_attempt
    WHERE run_id = :run_id AND reach = -2
) AS drawn
UNION ALL
SELECT
    FALSE,
    0,
    cores,
    NULL,
    NULL,
    NULL,
    NULL,
    from_s,
    NULL,
    NULL,
    to_s,
    NULL,
    name,
    NULL,
    NULL,
    leave_reason,
    NULL
FROM worker
WHERE run_id = :run_id
