-- ---
-- title: Size of each file
-- description: >
--   One row per file that a task made, in that order, and then per input whose size is known.
-- caption: The large files are the ones that cost time to move.
-- needs: [file]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   file: {description: The engine's name for the file.}
--   producer: {link: task, description: The task that first made it. Null for an input.}
--   size_bytes: {unit: bytes, description: The last size that was logged for it.}
--   source: {description: The user's path or URL. Null for a temporary file.}
-- chart: {type: scatter, x: file, y: size_bytes}
-- ---
SELECT
    file.name AS file,
    task.name AS producer,
    file.size_bytes,
    file.source
FROM file
LEFT JOIN task ON task.run_id = :run_id AND file.producer_id = task.task_id
WHERE file.run_id = :run_id AND (file.created_s IS NOT NULL OR file.size_bytes IS NOT NULL)
ORDER BY file.created_s, file.name;
