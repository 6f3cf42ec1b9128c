-- ---
-- title: Tasks
-- description: Those that write it, and those that read it.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: table}
-- ---
WITH used AS MATERIALIZED (
    SELECT DISTINCT
        task AS task_id,
        kind = 'task.writes' AS is_output
    FROM events_naming(:run_id, file_named(:run_id, :name))
    WHERE kind IN ('task.reads', 'task.writes')
)

SELECT
    task.name AS task,
    CASE WHEN used.is_output THEN 'writes' ELSE 'reads' END AS use,
    task.category,
    task.role,
    task.state
FROM used
INNER JOIN task USING (task_id)
WHERE task.run_id = :run_id AND task.task_id = any(ARRAY(SELECT task_id FROM used))
ORDER BY NOT used.is_output, task.ordinal;
