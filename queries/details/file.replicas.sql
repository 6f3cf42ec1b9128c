-- ---
-- title: Copies
-- description: Each of its stays on a worker.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- needs: [replica]
-- chart: {type: table}
-- ---
SELECT
    replica.seq::integer AS copy,
    worker.name AS worker,
    seconds(replica.time_ns - run.origin_ns) AS add_s,
    seconds(replica.time_ns + replica.dur_ns - run.origin_ns) AS drop_s,
    coalesce(replica.value::bigint, (
        SELECT size_bytes FROM file
        WHERE run_id = :run_id AND file_id = (SELECT file_named(:run_id, :name))
    )) AS size_bytes
FROM events_naming(:run_id, file_named(:run_id, :name)) AS replica
INNER JOIN worker ON worker.run_id = :run_id AND replica.worker = worker.worker_id
INNER JOIN run ON worker.run_id = run.run_id
WHERE replica.kind = 'replica'
ORDER BY replica.seq;
