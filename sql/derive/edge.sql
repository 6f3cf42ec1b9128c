-- ---
-- needs: [derive/file, derive/task, entities/task_role]
-- ---
INSERT INTO edge (run_id, parent_id, child_id)
WITH pair AS (
    SELECT
        peer AS parent_id,
        task AS child_id
    FROM event
    WHERE run_id = :run_id AND kind = 'task.edge'
    UNION ALL
    SELECT
        file.producer_id,
        event.task
    FROM event
    INNER JOIN file ON event.run_id = file.run_id AND event.data = file.file_id
    WHERE event.run_id = :run_id AND event.kind = 'task.reads' AND file.producer_id != event.task
),

engines_own AS MATERIALIZED (
    SELECT task_id FROM task
    WHERE run_id = :run_id AND role != 'user' AND NOT is_users_task(role)
)

SELECT DISTINCT ON (child_id, parent_id)
    :run_id,
    parent_id,
    child_id
FROM pair
WHERE
    parent_id NOT IN (SELECT task_id FROM engines_own)
    AND child_id NOT IN (SELECT task_id FROM engines_own)
    AND (
        :is_whole OR parent_id IN (SELECT unnest(:touched::integer[]))
        OR child_id IN (SELECT unnest(:touched::integer[]))
    )
ORDER BY child_id, parent_id;
