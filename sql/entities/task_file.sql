-- ---
-- public: [task_file]
-- ---

-- Entities that are cheap enough to work out when they are read.

-- One row per file that a task reads or is to write.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   file_id: The file.
--   is_output: True if it writes the file, false if it reads it.
CREATE VIEW task_file AS
SELECT DISTINCT
    run_id,
    task AS task_id,
    data AS file_id,
    kind = 'task.writes' AS is_output
FROM event
WHERE kind IN ('task.reads', 'task.writes');
