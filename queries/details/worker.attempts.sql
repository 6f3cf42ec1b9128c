-- ---
-- title: Attempts
-- description: Those that were sent to it.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: table}
-- ---
SELECT
    unnest(task) AS task,
    unnest(try) AS try,
    unnest(category) AS category,
    unnest(outcome) AS outcome,
    unnest(reason) AS reason,
    unnest(dispatch_s) AS dispatch_s,
    unnest(execution_s) AS execution_s,
    unnest(done_s) AS done_s
FROM (
    SELECT * FROM listed_attempts
    WHERE
        run_id = :run_id
        AND worker_id = (SELECT worker_id FROM worker WHERE run_id = :run_id AND name = :name)
    ORDER BY part
) AS listed
UNION ALL
SELECT
    task,
    try,
    category,
    outcome,
    reason,
    dispatch_s,
    execution_s,
    done_s
FROM attempts_to_list(:run_id)
WHERE
    worker_id = (SELECT worker_id FROM worker WHERE run_id = :run_id AND name = :name)
    AND NOT EXISTS (SELECT FROM listed_attempts WHERE run_id = :run_id);
