INSERT INTO replica (run_id, file_id, copy, worker_id, add_s, drop_s, size_bytes, task_id)
WITH stay AS (
    SELECT
        data AS file_id,
        seq,
        max(worker) AS worker_id,
        min(time_ns) FILTER (WHERE kind = 'replica.add') AS add_ns,
        max(time_ns) FILTER (WHERE kind = 'replica.drop') AS drop_ns,
        max(value) AS size_bytes,
        max(task) AS task_id
    FROM event
    WHERE run_id = :run_id AND kind IN ('replica.add', 'replica.drop')
    GROUP BY data, seq
)

SELECT
    :run_id,
    stay.file_id,
    stay.seq,
    stay.worker_id,
    seconds(stay.add_ns - :origin_ns),
    seconds(stay.drop_ns - :origin_ns),
    coalesce(stay.size_bytes::bigint, file.size_bytes),
    stay.task_id
FROM stay
LEFT JOIN file ON file.run_id = :run_id AND stay.file_id = file.file_id
WHERE stay.add_ns IS NOT NULL;
