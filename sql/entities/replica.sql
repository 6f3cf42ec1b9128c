-- ---
-- needs: [lib/util/time]
-- public: [replica]
-- ---

-- A file's size. Nearly every replica has one of its own, and a join would read all files for the
-- few that have not.
--
-- Arguments:
--   of_run: The run's id.
--   of_file: The file's id.
CREATE FUNCTION file_size(of_run integer, of_file integer) RETURNS bigint
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN (SELECT size_bytes FROM file WHERE run_id = of_run AND file_id = of_file);

-- One row per stay of a file on a worker.
--
-- Columns:
--   run_id: The run.
--   file_id: The file.
--   copy: From 1 for each file, in order of arrival.
--   worker_id: The worker.
--   add_s: When it was there whole.
--   drop_s: When it was removed or its worker left. Null if it is still there where the log ends.
--   size_bytes: Its size.
--   task_id: The task that made it there. Null if it was brought.
CREATE VIEW replica AS
SELECT
    event.run_id,
    event.data AS file_id,
    event.seq::integer AS copy,
    event.worker AS worker_id,
    seconds(event.time_ns - run.origin_ns) AS add_s,
    seconds(event.time_ns + event.dur_ns - run.origin_ns) AS drop_s,
    coalesce(event.value::bigint, file_size(event.run_id, event.data)) AS size_bytes,
    event.task AS task_id
FROM event
INNER JOIN run ON event.run_id = run.run_id
WHERE event.kind = 'replica';
