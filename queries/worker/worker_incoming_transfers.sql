-- ---
-- title: Transfers towards each worker over time
-- description: >
--   One row each time a transfer to a worker is asked for, arrives or fails. It may come from the
--   manager, another worker or a URL.
-- needs: [transfer]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When it changed to this.}
--   worker: {description: The worker's name.}
--   transfers: {description: Files on their way to the worker.}
-- chart: {type: step, x: time_s, y: transfers, series: worker}
-- ---
SELECT
    change.time_s,
    worker.name AS worker,
    (sum(sum(change.delta)) OVER (
        PARTITION BY worker.name ORDER BY change.time_s
    ))::bigint AS transfers
FROM transfer
INNER JOIN worker ON transfer.run_id = worker.run_id AND transfer.to_worker_id = worker.worker_id
CROSS JOIN LATERAL (
    VALUES (transfer.start_s, 1), (transfer.end_s, -1)
) AS change (time_s, delta)
WHERE transfer.run_id = :run_id AND change.time_s IS NOT NULL
GROUP BY worker.name, change.time_s
ORDER BY change.time_s, worker.name;
