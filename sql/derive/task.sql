-- ---
-- needs: [derive/attempt, lib/util/attrs]
-- ---
INSERT INTO task (
    run_id, task_id, name, category, role, state, tries, done_s, ordinal, parents_known, command,
    attrs, stage_id
)
WITH declared AS (
    SELECT
        task AS task_id,
        max(data) AS category,
        max(peer) AS stage_id,
        min(seq) AS ordinal,
        merged(attrs) AS attrs
    FROM event
    WHERE
        run_id = :run_id AND kind = 'task.def'
        AND (:is_whole OR task IN (SELECT unnest(:touched::integer[])))
    GROUP BY task
),

last_attempt AS (
    SELECT DISTINCT ON (task_id)
        task_id,
        try,
        outcome,
        done_s
    FROM attempt
    WHERE run_id = :run_id AND (:is_whole OR task_id IN (SELECT unnest(:touched::integer[])))
    ORDER BY task_id DESC, try DESC
)

-- Whatever the logs name as a task is one, declared or not.
SELECT
    :run_id,
    named.id,
    named.value,
    category.value,
    coalesce(declared.attrs ->> 'role', 'user'),
    coalesce(
        replace(last_attempt.outcome, 'lost', 'failed'),
        CASE WHEN last_attempt.try IS NULL THEN declared.attrs ->> 'state' END,
        'unfinished'
    ),
    coalesce(last_attempt.try, 0),
    last_attempt.done_s,
    coalesce(declared.ordinal, named.id),
    declared.attrs ->> 'parents_known' IS DISTINCT FROM '0',
    declared.attrs ->> 'command',
    nullif(declared.attrs - '{role,state,parents_known,command,ts_ns}'::text[], '{}'),
    declared.stage_id
FROM ident AS named
LEFT JOIN declared ON named.id = declared.task_id
LEFT JOIN last_attempt ON named.id = last_attempt.task_id
LEFT JOIN ident AS category
    ON category.run_id = :run_id AND category.name = 'category' AND declared.category = category.id
WHERE
    named.run_id = :run_id AND named.name = 'task'
    AND (:is_whole OR named.id IN (SELECT unnest(:touched::integer[])));
