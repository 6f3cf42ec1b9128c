-- ---
-- title: Copies
-- description: Each of its stays on a worker.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- needs: [replica]
-- chart: {type: table}
-- ---
SELECT copy, worker.name AS worker, add_s, drop_s, size_bytes
FROM replica
INNER JOIN worker USING (run_id, worker_id)
WHERE run_id = :run_id
    AND file_id = (SELECT file_id FROM file WHERE run_id = :run_id AND name = :name)
ORDER BY copy;
