-- ---
-- title: Connected workers over time
-- description: One row each time a worker joins or leaves.
-- needs: [worker]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When the counts changed to these.}
--   workers: {description: Workers that are connected.}
--   cores: {description: The cores that they offer.}
-- chart: {type: step, x: time_s, y: workers}
-- ---
SELECT
    change.time_s,
    (sum(sum(change.delta)) OVER (ORDER BY change.time_s))::bigint AS workers,
    sum(sum(change.delta * worker.cores)) OVER (ORDER BY change.time_s) AS cores
FROM worker
CROSS JOIN LATERAL (VALUES (worker.join_s, 1), (worker.leave_s, -1)) AS change (time_s, delta)
WHERE worker.run_id = :run_id AND worker.join_s IS NOT NULL AND change.time_s IS NOT NULL
GROUP BY change.time_s
ORDER BY change.time_s;
