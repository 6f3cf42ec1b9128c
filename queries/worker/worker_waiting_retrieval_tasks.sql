-- ---
-- title: Tasks on each worker whose results wait to be fetched
-- description: >
--   One row each time the engine hears that an attempt has ended, or is through with its results.
-- needs: [attempt, worker]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When it changed to this.}
--   worker: {description: The worker's name.}
--   waiting_retrieval: {description: Attempts that have ended and whose results are not fetched.}
-- chart: {type: step, x: time_s, y: waiting_retrieval, series: worker}
-- ---
SELECT
    change.time_s,
    worker.name AS worker,
    (sum(sum(change.delta)) OVER (
        PARTITION BY worker.name ORDER BY change.time_s
    ))::bigint AS waiting_retrieval
FROM attempt
LEFT JOIN worker USING (run_id, worker_id)
CROSS JOIN LATERAL (
    VALUES
    (attempt.reported_s, 1),
    (
        least(
            attempt.collected_s,
            CASE WHEN attempt.abort_s >= attempt.reported_s THEN attempt.abort_s END,
            attempt.done_s
        ),
        -1
    )
) AS change (time_s, delta)
WHERE attempt.run_id = :run_id AND attempt.reported_s IS NOT NULL AND change.time_s IS NOT NULL
GROUP BY worker.name, change.time_s
ORDER BY change.time_s, worker.name;
