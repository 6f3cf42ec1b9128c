-- ---
-- title: Files
-- description: Those that it reads and writes.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- needs: [file]
-- chart: {type: table}
-- ---
SELECT name AS file, CASE WHEN is_output THEN 'writes' ELSE 'reads' END AS use, size_bytes, source
FROM task_file
INNER JOIN file USING (run_id, file_id)
WHERE run_id = :run_id
    AND task_id = (SELECT task_id FROM task WHERE run_id = :run_id AND name = :name)
ORDER BY is_output, name;
