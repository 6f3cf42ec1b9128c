-- ---
-- title: Share of each worker's disk that its cache takes
-- description: As worker_storage_consumption, against the disk that the worker offers.
-- caption: Near 100%, a worker has no room for further tasks.
-- needs: [replica_change]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When it changed to this.}
--   worker: {description: The worker's name.}
--   stored_pct: {unit: percent, description: Size of its cache over the size of its disk.}
-- chart: {type: step, x: time_s, y: stored_pct, series: worker}
-- ---
SELECT
    worker_storage.time_s,
    worker.name AS worker,
    100 * worker_storage.stored_bytes::double precision / nullif(worker.disk_bytes, 0) AS stored_pct
FROM worker_storage
INNER JOIN worker USING (run_id, worker_id)
WHERE worker_storage.run_id = :run_id
ORDER BY worker_storage.time_s, worker.name;
