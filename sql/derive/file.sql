-- ---
-- needs: [derive/task, lib/util/time]
-- ---
INSERT INTO file (run_id, file_id, size_bytes, created_s, producer_id, name, type, source)
WITH fact AS (
    SELECT
        data AS file_id,
        coalesce(max(value) FILTER (WHERE kind = 'file.def'), max(value)) AS size_bytes,
        max(peer) FILTER (WHERE kind = 'file.def') AS type,
        max(attrs ->> 'source') FILTER (WHERE kind = 'file.def') AS source,
        min(time_ns) FILTER (WHERE kind = 'replica') AS created_ns
    FROM event
    WHERE
        run_id = :run_id
        AND kind IN ('file.def', 'replica')
        AND (kind = 'file.def' OR task IS NOT NULL)
        AND (:is_whole OR data IN (SELECT unnest(:touched::integer[])))
    GROUP BY data
),

-- A recovery task comes after the task whose work it repeats, so it never takes the credit.
producer AS (
    SELECT DISTINCT ON (event.data)
        event.data AS file_id,
        event.peer AS type,
        task.task_id
    FROM event
    INNER JOIN task ON event.run_id = task.run_id AND event.task = task.task_id
    WHERE
        event.run_id = :run_id AND event.kind = 'task.writes'
        AND (:is_whole OR event.data IN (SELECT unnest(:touched::integer[])))
    ORDER BY event.data, task.ordinal
)

SELECT
    :run_id,
    named.id,
    fact.size_bytes,
    seconds(fact.created_ns - :origin_ns),
    producer.task_id,
    named.value,
    type.value,
    fact.source
FROM ident AS named
LEFT JOIN fact ON named.id = fact.file_id
LEFT JOIN producer ON named.id = producer.file_id
LEFT JOIN ident AS type
    ON type.run_id = :run_id AND type.name = 'file_type'
        AND coalesce(fact.type, producer.type) = type.id
WHERE
    named.run_id = :run_id AND named.name = 'file'
    AND (:is_whole OR named.id IN (SELECT unnest(:touched::integer[])));
