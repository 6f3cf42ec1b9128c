-- Entities that are cheap enough to work out when they are read.

CREATE OR REPLACE VIEW task_file AS
SELECT DISTINCT
    run_id,
    task AS task_id,
    data AS file_id,
    kind = 'task.writes' AS is_output
FROM event
WHERE kind IN ('task.reads', 'task.writes');
COMMENT ON VIEW task_file IS 'One row per file that a task reads or is to write.';
COMMENT ON COLUMN task_file.run_id IS 'The run.';
COMMENT ON COLUMN task_file.task_id IS 'The task.';
COMMENT ON COLUMN task_file.file_id IS 'The file.';
COMMENT ON COLUMN task_file.is_output IS 'True if it writes the file, false if it reads it.';
