-- ---
-- title: Tasks
-- description: Those that write it, and those that read it.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: table}
-- ---
SELECT name AS task, CASE WHEN is_output THEN 'writes' ELSE 'reads' END AS use, category, role,
    state
FROM task_file
INNER JOIN task USING (run_id, task_id)
WHERE run_id = :run_id
    AND file_id = (SELECT file_id FROM file WHERE run_id = :run_id AND name = :name)
ORDER BY NOT is_output, ordinal;
