-- ---
-- title: A cache near full
-- description: A hint, where a worker's files took 90% of its disk.
-- needs: [replica_change]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
-- In each of a thousand stretches, no cache can have held more than it began with and was given.
WITH stretch AS (
    SELECT
        worker_id,
        sum(sum((delta * size_bytes)::float8)) OVER (PARTITION BY worker_id ORDER BY min(time_s))
        + coalesce(sum(size_bytes::float8) FILTER (WHERE delta < 0), 0) AS most_bytes
    FROM replica_change
    WHERE
        run_id = :run_id
        -- Most runs could hold all their files on any worker, and need no closer look.
        AND (SELECT sum(size_bytes) FROM file WHERE run_id = :run_id)
        >= threshold('full_cache_share')
        * (SELECT min(nullif(disk_bytes, 0)) FROM worker WHERE run_id = :run_id)
    GROUP BY worker_id, floor(time_s * (SELECT 1000 / greatest(1, makespan_of(:run_id)))), NULL::xid
),

peak AS (
    SELECT
        coalesce(worker.host, worker.name) AS host,
        max(worker_storage.stored_bytes) AS stored_bytes,
        worker.disk_bytes
    FROM worker_storage
    INNER JOIN worker USING (run_id, worker_id)
    WHERE
        worker.run_id = :run_id AND EXISTS (
            SELECT FROM stretch INNER JOIN worker USING (worker_id)
            WHERE
                worker.run_id = :run_id
                AND stretch.most_bytes >= threshold('full_cache_share') * worker.disk_bytes
        )
    GROUP BY worker.worker_id, worker.host, worker.name, worker.disk_bytes
)

SELECT
    'hint' AS cause,
    NULL AS cost_s,
    sentence(
        'the cache on ' || names_text(array_agg(host)) || ' filled up to ',
        percent_text(max(stored_bytes::float8 / disk_bytes), 1) || ' of the disk, with ',
        size_text(max(stored_bytes))
    ) AS message,
    'Prune files once they are read, keep fewer replicas, or ask for more disk.' AS next_step,
    'worker_storage_consumption_percentage' AS report
FROM peak
WHERE stored_bytes >= threshold('full_cache_share') * nullif(disk_bytes, 0)
HAVING count(*) > 0;
