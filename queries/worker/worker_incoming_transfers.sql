-- ---
-- title: Transfers towards each worker over time
-- description: >
--   One row each time a transfer to a worker is asked for, arrives or fails. It may come from the
--   manager, another worker or a URL.
-- caption: How many transfers to each worker were under way at once.
-- needs: [transfer]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When it changed to this.}
--   worker: {description: The worker's name.}
--   transfers: {description: Files on their way to the worker.}
-- chart: {type: step, x: time_s, y: transfers, series: worker}
-- ---
WITH change AS (
    SELECT
        to_worker_id AS worker_id,
        unnest(ARRAY[start_s, end_s]) AS time_s,
        unnest(ARRAY[1, -1]) AS delta
    FROM transfer
    WHERE run_id = :run_id
),

counted AS (
    SELECT
        worker_id,
        time_s,
        sum(sum(delta)::integer) OVER so_far AS transfers
    FROM change
    WHERE time_s IS NOT NULL
    GROUP BY worker_id, time_s
    WINDOW so_far AS (PARTITION BY worker_id ORDER BY time_s ROWS UNBOUNDED PRECEDING)
)

SELECT
    counted.time_s,
    worker.name AS worker,
    counted.transfers
FROM counted
INNER JOIN worker ON worker.run_id = :run_id AND counted.worker_id = worker.worker_id
ORDER BY counted.time_s, worker.name;
