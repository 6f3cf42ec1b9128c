-- A run's origin and end, which the statements of sql/derive/ are given.
WITH engine AS (
    SELECT
        min(time_ns) FILTER (WHERE kind = 'engine.start') AS first_start_ns,
        max(time_ns) FILTER (WHERE kind = 'engine.start') AS last_start_ns,
        max(time_ns) FILTER (WHERE kind = 'engine.stop') AS last_stop_ns
    FROM event
    WHERE run_id = :run_id AND kind IN ('engine.start', 'engine.stop')
)

-- coalesce() is lazy, so all events are read only when the engine's own are missing.
SELECT
    coalesce(first_start_ns, (SELECT min(time_ns) FROM event WHERE run_id = :run_id)) AS origin_ns,
    coalesce(
        CASE WHEN last_stop_ns >= coalesce(last_start_ns, last_stop_ns) THEN last_stop_ns END,
        :latest_ns,
        (SELECT max(time_ns + coalesce(dur_ns, 0)) FROM event WHERE run_id = :run_id)
    ) AS end_ns
FROM engine;
