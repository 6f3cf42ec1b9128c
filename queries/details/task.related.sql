-- ---
-- title: Related
-- description: The task that it repeats, those that repeat it, and the workflow that it runs.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- columns:
--   run_id: {title: Run, link: run}
-- chart: {type: table}
-- ---
WITH own AS MATERIALIZED (
    SELECT * FROM task WHERE run_id = :run_id AND task_id = (SELECT task_named(:run_id, :name))
),

output AS MATERIALIZED (
    SELECT data AS file_id
    FROM events_naming(:run_id, (SELECT task_id FROM own))
    WHERE
        kind = 'task.writes'
        AND (SELECT recovery_tasks > 0 FROM run_summary WHERE run_id = :run_id)
),

-- A recovery task writes a file that another task wrote first.
writer AS MATERIALIZED (
    SELECT event.task
    FROM output
    CROSS JOIN LATERAL file_events(:run_id, output.file_id) AS event
    WHERE event.kind = 'task.writes'
)

SELECT
    CASE task.role WHEN 'recovery' THEN 'is repeated by' ELSE 'repeats' END AS relation,
    task.name AS task,
    NULL AS workflow,
    NULL::integer AS run_id,
    task.state
FROM task
WHERE
    task.run_id = :run_id
    AND task.task_id = any(ARRAY(SELECT task FROM writer))
    AND (task.role = 'recovery') != (SELECT role = 'recovery' FROM own)
UNION ALL
SELECT
    'runs' AS relation,
    NULL AS task,
    run.name AS workflow,
    run.run_id,
    coalesce(run.outcome, run.state) AS state
FROM run
WHERE
    run.parent_run_id = :run_id AND run.uid = any(ARRAY(
        SELECT ident.value
        FROM event
        INNER JOIN ident ON ident.run_id = :run_id AND event.data = ident.id
        WHERE
            event.run_id = :run_id AND event.kind = 'task.runs'
            AND event.task = (SELECT task_id FROM own)
    ));
