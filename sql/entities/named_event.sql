-- ---
-- needs: [lib/util/time]
-- public: [named_event]
-- ---

-- One row per event, with names in place of ids, and with its time as a date.
--
-- Columns:
--   run_id: The run.
--   run: The name of the run.
--   at: When it happened, as a date.
--   time_s: When it happened, in seconds from the run's origin.
--   duration_s: The length of an interval. Null for an instant.
--   name: The source's own word for the event.
--   kind: Its meaning in the shared vocabulary, if it has one.
--   task: The name of its task.
--   worker: The name of its worker.
--   data: The name of what it is about, such as a file or a category.
--   peer: The name of the other party, such as a parent or a source.
--   seq: An ordinal, such as the try of an attempt.
--   value: A number, such as bytes or an exit code.
--   attrs: Anything else, as an object.
--   log: The log file that it comes from.
--   line: Its line in that file.
CREATE VIEW named_event AS
SELECT
    run.run_id,
    run.name AS run,
    instant(started_at, seconds(time_ns - origin_ns)) AS at,
    seconds(time_ns - origin_ns) AS time_s,
    seconds(dur_ns) AS duration_s,
    event.name,
    kind,
    task.value AS task,
    worker.value AS worker,
    data.value AS data,
    peer.value AS peer,
    seq,
    event.value,
    attrs,
    log.value AS log,
    line
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS task ON event.run_id = task.run_id AND event.task = task.id
LEFT JOIN ident AS worker ON event.run_id = worker.run_id AND event.worker = worker.id
LEFT JOIN ident AS data ON event.run_id = data.run_id AND event.data = data.id
LEFT JOIN ident AS peer ON event.run_id = peer.run_id AND event.peer = peer.id
LEFT JOIN ident AS log ON event.run_id = log.run_id AND event.file = log.id;
