-- A run as SnailTrail's records. One with no activities gives its attempts and their dependencies.
WITH word AS MATERIALIZED (
    SELECT
        id,
        value,
        array_position(ARRAY[
            'Input', 'Buffer', 'Scheduling', 'Processing', 'BarrierProcessing', 'Serialization',
            'Deserialization', 'FaultTolerance', 'ControlMessage', 'DataMessage', 'Unknown',
            'Waiting', 'BusyWaiting'
        ], value) AS type
    FROM ident
    WHERE run_id = :run_id
),

slice AS MATERIALIZED (
    SELECT
        slice.*,
        coalesce(word.value, '') || '/' || lane AS lane_name,
        task.category,
        (SELECT origin_ns FROM run WHERE run_id = :run_id) AS origin_ns
    FROM attempt_slices(:run_id) AS slice
    INNER JOIN task ON task.run_id = :run_id AND slice.task_id = task.task_id
    LEFT JOIN word ON worker_id = word.id
    WHERE not(SELECT has_entity(:run_id, 'activity'))
),

-- A name that is none of SnailTrail's types becomes the operator.
stretch (from_lane, to_lane, start_ns, end_ns, type, operator, is_message) AS MATERIALIZED (
    SELECT
        sender.value,
        receiver.value,
        start_ns,
        end_ns,
        named.type,
        CASE WHEN named.type IS NULL THEN named.value ELSE operator.value END,
        from_lane != to_lane
    FROM trace_edges(:run_id)
    INNER JOIN word AS sender ON from_lane = sender.id
    INNER JOIN word AS receiver ON to_lane = receiver.id
    LEFT JOIN word AS named ON name_id = named.id
    LEFT JOIN word AS operator ON operator_id = operator.id
    WHERE name_id IS NOT NULL
    UNION ALL
    SELECT
        word.value,
        word.value,
        time_ns,
        time_ns,
        11,
        NULL,
        FALSE
    FROM event INNER JOIN word ON worker = word.id
    WHERE run_id = :run_id AND (kind = 'mark' OR (kind = 'span' AND dur_ns = 0))
    UNION ALL
    SELECT
        lane_name,
        lane_name,
        origin_ns + unnest(ARRAY[from_ns, start_ns, end_ns]),
        origin_ns + unnest(ARRAY[start_ns, end_ns, to_ns]),
        unnest(ARRAY[1, 4, 2]),
        category,
        FALSE
    FROM slice
    UNION ALL
    SELECT
        parent.lane_name,
        child.lane_name,
        parent.origin_ns + parent.to_ns,
        child.origin_ns + child.from_ns,
        10,
        NULL,
        TRUE
    FROM edge
    INNER JOIN slice AS parent ON edge.parent_id = parent.task_id AND parent.is_last
    INNER JOIN slice AS child ON edge.child_id = child.task_id AND child.is_last
    WHERE edge.run_id = :run_id AND parent.to_ns <= child.from_ns
        AND parent.lane_name != child.lane_name
),

record AS MATERIALIZED (
    SELECT
        unnest(ARRAY[start_ns, end_ns]) AS time_ns,
        unnest(ARRAY[from_lane, to_lane]) AS lane,
        coalesce(type, CASE WHEN is_message THEN 10 ELSE 4 END) AS type,
        unnest(ARRAY[1, 2]) + 2 * is_message::integer AS event,
        CASE WHEN is_message THEN row_number() OVER () END AS correlator,
        unnest(CASE WHEN is_message THEN ARRAY[to_lane, from_lane] END) AS remote,
        CASE WHEN NOT is_message THEN operator END AS operator,
        start_ns
    FROM stretch
    UNION ALL
    -- These pair with nothing, as before, but may be the trace's first or last records.
    SELECT
        time_ns,
        word.value,
        10,
        CASE kind WHEN 'send' THEN 3 ELSE 4 END,
        -1 - event.id,
        NULL,
        NULL,
        time_ns
    FROM event INNER JOIN word ON worker = word.id
    WHERE run_id = :run_id AND kind IN ('send', 'receive')
),

numbered AS MATERIALIZED (
    SELECT
        is_lane,
        name,
        CASE
            WHEN bool_and(name ~ '^(0|[1-9]\d{0,8})$') OVER alike THEN name
            ELSE (row_number() OVER (alike ORDER BY name COLLATE "C") - 1)::text
        END::integer AS number
    FROM (SELECT
        TRUE,
        lane
        FROM record
        UNION
        SELECT
            FALSE,
            operator
        FROM record)
        AS used (is_lane, name)
    WHERE name IS NOT NULL
    WINDOW alike AS (PARTITION BY is_lane)
)

SELECT
    time_ns,
    lane_number.number,
    type,
    event,
    coalesce(correlator, -1),
    coalesce(other.number, -1),
    coalesce(operator.number, -1)
FROM record
INNER JOIN numbered AS lane_number ON lane_number.is_lane AND record.lane = lane_number.name
LEFT JOIN numbered AS other ON other.is_lane AND record.remote = other.name
LEFT JOIN numbered AS operator ON NOT operator.is_lane AND record.operator = operator.name
ORDER BY time_ns, start_ns, event, lane_number.number;
