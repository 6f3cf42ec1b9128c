-- ---
-- title: Connected workers over time
-- description: >
--   One row each time a worker joins or leaves. Where that is not logged, as by HTCondor, a host
--   counts from its first job to its last.
-- caption: A slow rise means late workers, and a drop means that some left.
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
CROSS JOIN LATERAL (VALUES (worker.from_s, 1), (worker.to_s, -1)) AS change (time_s, delta)
WHERE worker.run_id = :run_id AND worker.from_s IS NOT NULL AND change.time_s IS NOT NULL
GROUP BY change.time_s
ORDER BY change.time_s;
