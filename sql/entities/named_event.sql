-- ---
-- needs: [lib/util/time]
-- ---
CREATE OR REPLACE VIEW named_event AS
SELECT
    run.run_id, run.name AS run,
    instant(started_at, seconds(time_ns - origin_ns)) AS at,
    seconds(time_ns - origin_ns) AS time_s, seconds(dur_ns) AS duration_s,
    event.name, kind, task.value AS task, worker.value AS worker, data.value AS data,
    peer.value AS peer, seq, event.value, attrs, log.value AS log, line
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS task ON event.run_id = task.run_id AND event.task = task.id
LEFT JOIN ident AS worker ON event.run_id = worker.run_id AND event.worker = worker.id
LEFT JOIN ident AS data ON event.run_id = data.run_id AND event.data = data.id
LEFT JOIN ident AS peer ON event.run_id = peer.run_id AND event.peer = peer.id
LEFT JOIN ident AS log ON event.run_id = log.run_id AND event.file = log.id;
COMMENT ON VIEW named_event IS '`event`, with names in place of ids.';
