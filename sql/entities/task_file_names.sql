-- ---
-- public: [task_file_names]
-- ---

-- One row per task that has files, with their names.
--
-- One sort of all the names takes a third of the time of one for each task.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   input_files: Those that it reads, separated by spaces.
--   output_files: Those that it is to write, separated by spaces.
CREATE VIEW task_file_names AS
SELECT
    run_id,
    task_id,
    string_agg(name, ' ') FILTER (WHERE kind = 'task.reads') AS input_files,
    string_agg(name, ' ') FILTER (WHERE kind = 'task.writes') AS output_files
FROM (
    SELECT DISTINCT ON (event.run_id, event.task, file.name, kind)
        event.run_id,
        event.task AS task_id,
        file.name,
        kind
    FROM event
    INNER JOIN file ON event.run_id = file.run_id AND event.data = file.file_id
    WHERE kind IN ('task.reads', 'task.writes')
    ORDER BY event.run_id, event.task, file.name, kind
) AS sorted
GROUP BY run_id, task_id;
