-- ---
-- title: Running tasks on each worker over time
-- description: One row each time a worker's counts change. Libraries are left out.
-- needs: [attempt, worker]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When it changed to this.}
--   worker: {description: The worker's name.}
--   executing: {description: Attempts whose command is running.}
--   sent: {description: "Attempts of which it never said when they began, as in task_concurrency."}
-- chart: {type: step, x: time_s, y: executing, series: worker}
-- ---
WITH change AS (
    SELECT
        worker_id,
        time_s,
        sum(CASE WHEN state = 'executing' THEN delta ELSE 0 END)::integer AS executing,
        sum(CASE WHEN state = 'sent' THEN delta ELSE 0 END)::integer AS sent
    FROM task_state_change
    WHERE run_id = :run_id AND state IN ('executing', 'sent') AND role != 'library'
    GROUP BY worker_id, time_s
)

SELECT
    change.time_s,
    worker.name AS worker,
    sum(change.executing) OVER (PARTITION BY change.worker_id ORDER BY change.time_s) AS executing,
    sum(change.sent) OVER (PARTITION BY change.worker_id ORDER BY change.time_s) AS sent
FROM change
LEFT JOIN worker ON worker.run_id = :run_id AND change.worker_id = worker.worker_id
ORDER BY change.time_s, worker.name;
