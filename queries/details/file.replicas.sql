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
    replica.copy,
    worker.name AS worker,
    replica.add_s,
    replica.drop_s,
    replica.size_bytes
FROM replica
INNER JOIN worker USING (run_id, worker_id)
WHERE run_id = :run_id
    AND replica.file_id = (SELECT file_id FROM file WHERE run_id = :run_id AND name = :name)
ORDER BY replica.copy;
