-- ---
-- title: Bytes moved over time, by route
-- description: One row each time a transfer ends, with the totals so far.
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
)

SELECT DISTINCT ON (time_s)
    time_s,
    (sum(size_bytes * (way != 'failed')::integer) OVER so_far)::bigint AS total_bytes,
    (sum(size_bytes * (way = 'between_workers')::integer) OVER so_far)::bigint
        AS between_workers_bytes,
    (sum(size_bytes * (way = 'from_manager')::integer) OVER so_far)::bigint AS from_manager_bytes,
    (sum(size_bytes * (way = 'to_manager')::integer) OVER so_far)::bigint AS to_manager_bytes,
    (sum(size_bytes * (way = 'from_url')::integer) OVER so_far)::bigint AS from_url_bytes,
    (sum(size_bytes * (way = 'failed')::integer) OVER so_far)::bigint AS failed_bytes
FROM ended
WINDOW so_far AS (ORDER BY time_s)
ORDER BY time_s;
