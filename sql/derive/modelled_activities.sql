-- ---
-- needs: [derive/modelled_names, lib/participation/layout]
-- ---

-- The activities and messages of a run whose log has only the lengths of its attempts' phases. They
-- are events like those of any trace, but are named runsilo.modelled, and erase_run() takes them
-- for entities. A run that came with them from an export keeps those.
INSERT INTO event (run_id, id, name, kind, time_ns, dur_ns, seq, worker, data, peer)
WITH word AS MATERIALIZED (
    SELECT
        id,
        name,
        value
    FROM ident
    WHERE run_id = :run_id AND name IN ('lane', 'operator', 'activity')
),

laid_out AS MATERIALIZED (
    SELECT
        laid_out_attempts.*,
        lane_name.id AS lane_id,
        operator_name.id AS operator_id,
        (SELECT id FROM word WHERE name = 'lane' AND value = 'scheduler') AS scheduler_id
    FROM laid_out_attempts(:run_id, :origin_ns)
    INNER JOIN word AS lane_name ON lane_name.name = 'lane' AND lane = lane_name.value
    INNER JOIN word AS operator_name
        ON operator_name.name = 'operator' AND operator = operator_name.value
    WHERE NOT EXISTS (SELECT FROM event WHERE run_id = :run_id AND kind = 'trace')
),

-- Each thing that happens at the scheduler names the stretch before it.
scheduler_instant AS (
    SELECT
        ordinal,
        scheduler_id,
        operator_id,
        generate_series(1, 3) AS step,
        unnest(ARRAY[launch_ns, arrival_ns, nullif(finish_ns, arrival_ns)]) AS at_ns,
        unnest(ARRAY['Scheduling', 'Waiting', 'Buffer']) AS activity
    FROM laid_out
),

stretch (lane_id, operator_id, activity, start_ns, end_ns) AS (
    SELECT
        lane_id,
        operator_id,
        unnest('{Deserialization, Buffer, Processing, Buffer, Serialization}'::text[]) AS activity,
        unnest(trim_array(bounds_ns, 1)) AS start_ns,
        unnest(bounds_ns[2:6]) AS end_ns
    FROM laid_out
    WHERE arrival_ns IS NOT NULL
    UNION ALL
    SELECT
        lane_id,
        operator_id,
        'Processing' AS activity,
        bounds_ns[1] AS start_ns,
        NULL AS end_ns
    FROM laid_out
    WHERE arrival_ns IS NULL
    UNION ALL
    SELECT
        scheduler_id AS lane_id,
        operator_id,
        activity,
        lag(at_ns) OVER (ORDER BY at_ns, ordinal, step) AS start_ns,
        at_ns AS end_ns
    FROM scheduler_instant
    WHERE at_ns IS NOT NULL
),

-- The two messages of an attempt that took no time would form a cycle, so it has none.
sent AS (
    SELECT
        generate_series(2 * ordinal - 1, 2 * ordinal) AS place,
        unnest(ARRAY[scheduler_id, lane_id]) AS sender_id,
        unnest(ARRAY[lane_id, scheduler_id]) AS receiver_id,
        unnest(ARRAY[launch_ns, bounds_ns[6]]) AS start_ns,
        unnest(ARRAY[bounds_ns[1], arrival_ns]) AS end_ns
    FROM laid_out
    WHERE launch_ns IS DISTINCT FROM arrival_ns
),

modelled (kind, start_ns, end_ns, seq, worker, activity, peer) AS (
    SELECT
        'span' AS kind,
        start_ns,
        end_ns,
        row_number() OVER (PARTITION BY lane_id ORDER BY start_ns) AS seq,
        lane_id AS worker,
        activity,
        operator_id AS peer
    FROM stretch
    WHERE start_ns < end_ns OR end_ns IS NULL
    UNION ALL
    SELECT
        'message' AS kind,
        start_ns,
        end_ns,
        place AS seq,
        receiver_id AS worker,
        'ControlMessage' AS activity,
        sender_id AS peer
    FROM sent
    WHERE end_ns IS NOT NULL
    UNION ALL
    SELECT
        'trace' AS kind,
        min(launch_ns) AS start_ns,
        max(greatest(bounds_ns[1], finish_ns)) AS end_ns,
        NULL AS seq,
        NULL AS worker,
        NULL AS activity,
        NULL AS peer
    FROM laid_out
    HAVING count(*) > 0
)

SELECT
    :run_id AS run_id,
    (SELECT max(id) FROM event WHERE run_id = :run_id)
    + row_number() OVER (ORDER BY kind DESC, seq ASC, worker ASC) AS id,
    'runsilo.modelled' AS name,
    kind::event_kind,
    start_ns AS time_ns,
    end_ns - start_ns AS dur_ns,
    seq,
    worker,
    word.id AS data,
    peer
FROM modelled
LEFT JOIN word ON word.name = 'activity' AND modelled.activity = word.value;
