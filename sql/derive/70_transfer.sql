INSERT INTO transfer (
    run_id, file_id, start_s, end_s, size_bytes, from_worker_id, to_worker_id,
    task_id, try, route, endpoint, error
)
WITH endpoint AS MATERIALIZED (
    SELECT
        id,
        value
    FROM ident
    WHERE run_id = :run_id AND name = 'endpoint'
)

SELECT
    :run_id,
    event.data,
    seconds(event.time_ns - :origin_ns),
    seconds(event.time_ns + event.dur_ns - :origin_ns),
    event.value,
    CASE WHEN sender.id IS NULL THEN event.peer END,
    CASE WHEN receiver.id IS NULL THEN event.worker END,
    event.task,
    event.ref,
    CASE
        WHEN receiver.id IS NOT NULL THEN 'to_manager'
        WHEN sender.id IS NULL THEN 'between_workers'
        WHEN sender.value = 'manager' THEN 'from_manager'
        ELSE 'from_url'
    END,
    coalesce(sender.value, receiver.value),
    event.attrs ->> 'error'
FROM event
LEFT JOIN endpoint AS sender ON event.peer = sender.id
LEFT JOIN endpoint AS receiver ON event.worker = receiver.id
WHERE event.run_id = :run_id AND event.kind = 'transfer';
