-- ---
-- needs: [derive/attempt, entities/attempt_stay, lib/util/attrs, lib/util/time]
-- ---
INSERT INTO worker (
    run_id, worker_id, name, host, cores, memory_bytes, disk_bytes,
    join_s, leave_s, from_s, to_s, leave_reason, leave_detail, attrs, gpus
)
WITH stay AS (
    SELECT
        worker,
        max(data) FILTER (WHERE kind = 'worker.def') AS host,
        max(value) FILTER (WHERE kind = 'worker.def') AS cores,
        merged(attrs) FILTER (WHERE kind = 'worker.def') AS attrs,
        min(time_ns) FILTER (WHERE kind = 'worker.join') AS join_ns,
        max(time_ns) FILTER (WHERE kind = 'worker.leave') AS leave_ns,
        max(data) FILTER (WHERE kind = 'worker.leave') AS reason,
        max(peer) FILTER (WHERE kind = 'worker.leave') AS detail
    FROM event
    WHERE run_id = :run_id AND kind IN ('worker.def', 'worker.join', 'worker.leave')
    GROUP BY worker
),

-- HTCondor logs no worker's coming or going, only the jobs that ran on it.
used AS (
    SELECT
        worker_id,
        min(arrived_s(attempt)) AS from_s,
        max(coalesce(left_s(attempt), 'infinity')) AS to_s
    FROM attempt
    WHERE run_id = :run_id AND NOT EXISTS (SELECT FROM stay WHERE join_ns IS NOT NULL)
    GROUP BY worker_id
),

word AS MATERIALIZED (
    SELECT
        id,
        name,
        value
    FROM ident
    WHERE run_id = :run_id AND name IN ('worker', 'host', 'reason')
)

SELECT
    :run_id,
    named.id,
    named.value,
    host.value,
    stay.cores,
    (stay.attrs -> 'memory_bytes')::bigint,
    (stay.attrs -> 'disk_bytes')::bigint,
    seconds(stay.join_ns - :origin_ns),
    seconds(stay.leave_ns - :origin_ns),
    coalesce(seconds(stay.join_ns - :origin_ns), used.from_s),
    coalesce(seconds(stay.leave_ns - :origin_ns), nullif(used.to_s, 'infinity')),
    reason.value,
    detail.value,
    stay.attrs - 'memory_bytes' - 'disk_bytes',
    CASE WHEN jsonb_typeof(stay.attrs -> 'gpus') = 'number' THEN (stay.attrs -> 'gpus')::float8 END
FROM word AS named
LEFT JOIN stay ON named.id = stay.worker
LEFT JOIN used ON named.id = used.worker_id
LEFT JOIN word AS host ON stay.host = host.id
LEFT JOIN word AS reason ON stay.reason = reason.id
LEFT JOIN word AS detail ON stay.detail = detail.id
WHERE named.name = 'worker';
