-- ---
-- needs: [lib/util/time]
-- ---
CREATE OR REPLACE VIEW replica AS
SELECT
    event.run_id,
    event.data AS file_id,
    event.seq::integer AS copy,
    event.worker AS worker_id,
    seconds(event.time_ns - run.origin_ns) AS add_s,
    seconds(event.time_ns + event.dur_ns - run.origin_ns) AS drop_s,
    coalesce(event.value::bigint, file.size_bytes) AS size_bytes,
    event.task AS task_id
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN file ON event.run_id = file.run_id AND event.data = file.file_id
WHERE event.kind = 'replica';
COMMENT ON VIEW replica IS 'One row per stay of a file on a worker.';
COMMENT ON COLUMN replica.run_id IS 'The run.';
COMMENT ON COLUMN replica.file_id IS 'The file.';
COMMENT ON COLUMN replica.copy IS 'From 1 for each file, in order of arrival.';
COMMENT ON COLUMN replica.worker_id IS 'The worker.';
COMMENT ON COLUMN replica.add_s IS 'When it was there whole.';
COMMENT ON COLUMN replica.drop_s IS
'When it was removed or its worker left. Null if it is still there where the log ends.';
COMMENT ON COLUMN replica.size_bytes IS 'Its size.';
COMMENT ON COLUMN replica.task_id IS 'The task that made it there. Null if it was brought.';
