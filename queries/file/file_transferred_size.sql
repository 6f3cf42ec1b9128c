-- ---
-- title: Bytes moved over time, by route
-- description: One row each time a transfer ends, with the totals so far.
-- caption: How much data had been moved by each moment, and by which route.
-- needs: [transfer]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When a transfer ended.}
--   total_bytes: {unit: bytes, description: All that has arrived. The next four add up to it.}
--   between_workers_bytes: {unit: bytes, description: From one worker to another.}
--   from_manager_bytes: {unit: bytes, description: From the manager to workers.}
--   to_manager_bytes: {unit: bytes, description: From workers to the manager.}
--   from_url_bytes: {unit: bytes, description: From URLs to workers.}
--   failed_bytes: {unit: bytes, description: Size of the files in transfers that failed.}
-- chart:
--   type: step
--   x: time_s
--   y: [between_workers_bytes, from_manager_bytes, to_manager_bytes, from_url_bytes, failed_bytes]
-- ---
WITH ended AS (
    SELECT
        end_s AS time_s,
        coalesce(size_bytes, 0)::double precision AS size_bytes,
        CASE WHEN error IS NULL THEN route ELSE 'failed' END AS way
    FROM transfer
    WHERE run_id = :run_id AND end_s IS NOT NULL
),

summed AS (
    SELECT
        time_s,
        sum(sum(size_bytes * (way != 'failed')::integer)) OVER so_far AS total,
        sum(sum(size_bytes * (way = 'between_workers')::integer)) OVER so_far AS between_workers,
        sum(sum(size_bytes * (way = 'from_manager')::integer)) OVER so_far AS from_manager,
        sum(sum(size_bytes * (way = 'to_manager')::integer)) OVER so_far AS to_manager,
        sum(sum(size_bytes * (way = 'from_url')::integer)) OVER so_far AS from_url,
        sum(sum(size_bytes * (way = 'failed')::integer)) OVER so_far AS failed
    FROM ended
    GROUP BY time_s
    WINDOW so_far AS (ORDER BY time_s ROWS UNBOUNDED PRECEDING)
)

SELECT
    time_s,
    total::bigint AS total_bytes,
    between_workers::bigint AS between_workers_bytes,
    from_manager::bigint AS from_manager_bytes,
    to_manager::bigint AS to_manager_bytes,
    from_url::bigint AS from_url_bytes,
    failed::bigint AS failed_bytes
FROM summed
ORDER BY time_s;
