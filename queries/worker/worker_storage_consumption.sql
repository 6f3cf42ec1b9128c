-- ---
-- title: Size of each worker's cache over time
-- description: One row each time a worker's cache changes. Tasks' sandboxes are not part of it.
-- caption: The files that each worker kept, without its tasks' sandboxes.
-- needs: [replica_change]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When it changed to this.}
--   worker: {description: The worker's name.}
--   stored_bytes: {unit: bytes, description: Size of the files that have arrived and not yet gone.}
--   files: {description: Their number.}
-- chart: {type: step, x: time_s, y: stored_bytes, series: worker}
-- ---
SELECT
    worker_storage.time_s,
    worker.name AS worker,
    worker_storage.stored_bytes,
    worker_storage.files
FROM worker_storage
INNER JOIN worker USING (run_id, worker_id)
WHERE worker_storage.run_id = :run_id
ORDER BY worker_storage.time_s, worker.name;
