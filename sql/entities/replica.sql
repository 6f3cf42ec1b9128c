-- ---
-- needs: [lib/util/time]
-- public: [replica]
-- ---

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
    -- Not a join, which would read every file though nearly every replica has a size of its own.
    coalesce(event.value::bigint, (
        SELECT file.size_bytes FROM file
        WHERE event.run_id = file.run_id AND event.data = file.file_id
    )) AS size_bytes,
    event.task AS task_id
FROM event
INNER JOIN run ON event.run_id = run.run_id
WHERE event.kind = 'replica';
