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
    SELECT DISTINCT
        data AS file_id,
        kind = 'task.writes' AS is_output
    FROM events_naming(:run_id, task_named(:run_id, :name))
    WHERE kind IN ('task.reads', 'task.writes')
)

SELECT
    file.name AS file,
    CASE WHEN used.is_output THEN 'writes' ELSE 'reads' END AS use,
    file.size_bytes,
    file.source
FROM used
INNER JOIN file USING (file_id)
WHERE file.run_id = :run_id AND file.file_id = any(array(SELECT file_id FROM used))
    AND (
        SELECT tell(CASE WHEN NOT task.parents_known AND NOT EXISTS (SELECT FROM used) THEN
            'Unknown: the logs do not say which files it uses'
            END)
        FROM task
        WHERE task.run_id = :run_id AND task.task_id = (SELECT task_named(:run_id, :name))
    )
ORDER BY used.is_output, file.name;
