-- Stores a timeline's rows, so that a stretch of it can be read without the rest. For each worker a
-- further row, which is always read, stands for its attempts.
INSERT INTO timeline_row (
    run_id, reach, attempts, is_attempt, is_critical, lane, try, cores, from_s, start_s, end_s,
    execution_s, until_s, worker, task, category, role, outcome, reason
)
WITH listed AS MATERIALIZED ({{timeline_rows}})

SELECT
    :run_id,
    CASE WHEN is_attempt THEN ceil(ln(greatest(1, until_s - from_s)) / ln(2)) ELSE -1 END,
    0,
    *
FROM (SELECT * FROM listed ORDER BY from_s) AS sorted
UNION ALL
SELECT
    :run_id,
    -1,
    count(*),
    NULL,
    NULL,
    max(lane),
    NULL,
    NULL,
    NULL,
    NULL,
    NULL,
    NULL,
    NULL,
    worker,
    NULL,
    NULL,
    NULL,
    NULL,
    NULL
FROM listed
WHERE is_attempt
GROUP BY worker
