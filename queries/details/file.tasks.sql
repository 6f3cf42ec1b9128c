-- ---
-- title: Tasks
-- description: Those that write it, and those that read it.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: table}
-- ---
SELECT
    task.name AS task,
    CASE WHEN task_file.is_output THEN 'writes' ELSE 'reads' END AS use,
    task.category,
    task.role,
    task.state
FROM task_file
INNER JOIN task USING (run_id, task_id)
WHERE run_id = :run_id
    AND task_file.file_id = (SELECT file_id FROM file WHERE run_id = :run_id AND name = :name)
ORDER BY NOT task_file.is_output, task.ordinal;
