-- ---
-- title: Running tasks on each worker over time
-- description: One row each time a worker's counts change. Libraries are left out.
-- caption: >
--   Whether the workers were equally busy. An attempt that never reported its start counts from
--   when it was sent.
-- needs: [attempt, worker]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When it changed to this.}
--   worker: {description: The worker's name.}
--   executing: {description: Attempts whose command is running.}
--   sent: {description: "Attempts of which it never said when they began, as in task_concurrency."}
--   running: {description: The sum of the two.}
-- chart: {type: step, x: time_s, y: running, series: worker}
-- ---
WITH counted AS (
    SELECT
        worker_id,
        time_s,
        sum(sum(delta * (state = 'executing')::integer)::integer) OVER so_far AS executing,
        sum(sum(delta * (state = 'sent')::integer)::integer) OVER so_far AS sent
    FROM task_state_change
    WHERE run_id = :run_id AND state IN ('executing', 'sent') AND is_work(role)
    GROUP BY worker_id, time_s
    WINDOW so_far AS (PARTITION BY worker_id ORDER BY time_s ROWS UNBOUNDED PRECEDING)
)

SELECT
    counted.time_s,
    worker.name AS worker,
    counted.executing,
    counted.sent,
    counted.executing + counted.sent AS running
FROM counted
LEFT JOIN worker ON worker.run_id = :run_id AND counted.worker_id = worker.worker_id
ORDER BY counted.time_s, worker.name;
