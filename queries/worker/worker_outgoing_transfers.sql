-- ---
-- title: Transfers from each worker over time
-- description: >
--   One row each time a transfer from a worker is asked for, arrives or fails. Copies between
--   workers whose source is not logged are under a null worker.
-- needs: [transfer]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When it changed to this.}
--   worker: {description: The worker's name.}
--   transfers: {description: Files on their way from the worker.}
--   to_workers: {description: Those that other workers are fetching.}
--   to_manager: {description: Those that the manager is fetching.}
-- chart: {type: step, x: time_s, y: transfers, series: worker}
-- ---
WITH change AS (
    SELECT
        transfer.from_worker_id AS worker_id,
        step.time_s,
        sum(CASE WHEN transfer.route = 'between_workers' THEN step.delta ELSE 0 END) AS to_workers,
        sum(CASE WHEN transfer.route = 'to_manager' THEN step.delta ELSE 0 END) AS to_manager
    FROM transfer
    CROSS JOIN LATERAL (VALUES (transfer.start_s, 1), (transfer.end_s, -1)) AS step (time_s, delta)
    WHERE
        transfer.run_id = :run_id
        AND transfer.route IN ('between_workers', 'to_manager')
        AND step.time_s IS NOT NULL
    GROUP BY transfer.from_worker_id, step.time_s
)

SELECT
    change.time_s,
    worker.name AS worker,
    sum((change.to_workers + change.to_manager)::integer) OVER (
        PARTITION BY change.worker_id ORDER BY change.time_s
    ) AS transfers,
    sum(change.to_workers::integer) OVER (
        PARTITION BY change.worker_id ORDER BY change.time_s
    ) AS to_workers,
    sum(change.to_manager::integer) OVER (
        PARTITION BY change.worker_id ORDER BY change.time_s
    ) AS to_manager
FROM change
LEFT JOIN worker ON worker.run_id = :run_id AND change.worker_id = worker.worker_id
ORDER BY change.time_s, worker.name;
