-- ---
-- title: Transfers from each worker over time
-- description: >
--   One row each time a transfer from a worker is asked for, arrives or fails. Copies between
--   workers whose source is not logged are under a null worker.
-- caption: A worker that serves many transfers at once can hold the others up.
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
        from_worker_id AS worker_id,
        (route = 'to_manager')::integer AS is_to_manager,
        unnest(ARRAY[start_s, end_s]) AS time_s,
        unnest(ARRAY[1, -1]) AS delta
    FROM transfer
    WHERE run_id = :run_id AND route IN ('between_workers', 'to_manager')
),

counted AS (
    SELECT
        worker_id,
        time_s,
        sum(sum(delta)::integer) OVER so_far AS transfers,
        sum(sum(delta * is_to_manager)::integer) OVER so_far AS to_manager
    FROM change
    WHERE time_s IS NOT NULL
    GROUP BY worker_id, time_s
    WINDOW so_far AS (PARTITION BY worker_id ORDER BY time_s ROWS UNBOUNDED PRECEDING)
)

SELECT
    counted.time_s,
    worker.name AS worker,
    counted.transfers,
    counted.transfers - counted.to_manager AS to_workers,
    counted.to_manager
FROM counted
LEFT JOIN worker ON worker.run_id = :run_id AND counted.worker_id = worker.worker_id
ORDER BY counted.time_s, worker.name;
