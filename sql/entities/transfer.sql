-- ---
-- needs: [lib/util/time]
-- public: [transfer]
-- ---

-- One row per try at moving a file over the network.
--
-- Columns:
--   run_id: The run.
--   file_id: The file, if the logs say which.
--   start_s: When it was asked for.
--   end_s: When it arrived or failed. Null if in flight where the log ends.
--   size_bytes: Bytes moved, or that were to be moved if it did not arrive.
--   from_worker_id: The worker that it came from, if one did and is known.
--   to_worker_id: The worker that it went to, if it went to one.
--   task_id: The task for which the manager sent or fetched it.
--   try: The attempt of that task.
--   route: `from_manager`, `to_manager`, `between_workers` or `from_url`.
--   endpoint: The end that is no worker: `manager`, or a URL's scheme and host.
--   error: Why it failed. Null if it did not.
CREATE VIEW transfer AS
SELECT
    event.run_id,
    event.data AS file_id,
    seconds(event.time_ns - run.origin_ns) AS start_s,
    seconds(event.time_ns + event.dur_ns - run.origin_ns) AS end_s,
    event.value::bigint AS size_bytes,
    CASE WHEN sender.id IS NULL THEN event.peer END AS from_worker_id,
    CASE WHEN receiver.id IS NULL THEN event.worker END AS to_worker_id,
    event.task AS task_id,
    event.ref::integer AS try,
    CASE
        WHEN receiver.id IS NOT NULL THEN 'to_manager'
        WHEN sender.id IS NULL THEN 'between_workers'
        WHEN sender.value = 'manager' THEN 'from_manager'
        ELSE 'from_url'
    END AS route,
    coalesce(sender.value, receiver.value) AS endpoint,
    event.attrs ->> 'error' AS error
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS sender
    ON event.run_id = sender.run_id AND event.peer = sender.id AND sender.name = 'endpoint'
LEFT JOIN ident AS receiver
    ON event.run_id = receiver.run_id AND event.worker = receiver.id AND receiver.name = 'endpoint'
WHERE event.kind = 'transfer';
