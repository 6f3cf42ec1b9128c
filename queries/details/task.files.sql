-- ---
-- title: Files
-- description: Those that it reads and writes.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- needs: [file]
-- chart: {type: table}
-- ---
WITH used AS MATERIALIZED (
    SELECT DISTINCT data AS file_id, kind = 'task.writes' AS is_output
    FROM events_naming(:run_id, task_named(:run_id, :name))
    WHERE kind IN ('task.reads', 'task.writes')
)

SELECT name AS file, CASE WHEN is_output THEN 'writes' ELSE 'reads' END AS use, size_bytes, source
FROM used
INNER JOIN file USING (file_id)
WHERE run_id = :run_id AND file.file_id = ANY(ARRAY(SELECT file_id FROM used))
ORDER BY is_output, name;
