-- ---
-- title: Tasks on each worker whose results wait to be fetched
-- description: >
--   One row each time the engine hears that an attempt has ended, or is through with its results.
-- caption: Results pile up when the engine is too busy to fetch them.
-- needs: [attempt, worker]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When it changed to this.}
--   worker: {description: The worker's name.}
--   waiting_retrieval: {description: Attempts that have ended and whose results are not fetched.}
-- chart: {type: step, x: time_s, y: waiting_retrieval, series: worker}
-- ---
WITH change AS (
    SELECT
        worker_id,
        unnest(ARRAY[
            reported_s,
            least(collected_s, CASE WHEN abort_s >= reported_s THEN abort_s END, done_s)
        ]) AS time_s,
        unnest(ARRAY[1, -1]) AS delta
    FROM attempt
    WHERE run_id = :run_id AND reported_s IS NOT NULL
),

counted AS (
    SELECT
        worker_id,
        time_s,
        sum(sum(delta)::integer) OVER so_far AS waiting_retrieval
    FROM change
    WHERE time_s IS NOT NULL
    GROUP BY worker_id, time_s
    WINDOW so_far AS (PARTITION BY worker_id ORDER BY time_s ROWS UNBOUNDED PRECEDING)
)

SELECT
    counted.time_s,
    worker.name AS worker,
    counted.waiting_retrieval
FROM counted
LEFT JOIN worker ON worker.run_id = :run_id AND counted.worker_id = worker.worker_id
ORDER BY counted.time_s, worker.name;
