-- ---
-- title: Parents
-- description: The tasks that it waits for.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: table}
-- ---
SELECT
    name AS task,
    category,
    state,
    tries,
    done_s
FROM task
WHERE run_id = :run_id AND task_id = any(ARRAY(
    SELECT parent_id FROM edge
    WHERE run_id = :run_id AND child_id = (SELECT task_named(:run_id, :name))
    ))
    AND (
        SELECT tell(CASE WHEN NOT parents_known THEN
            'Unknown: the logs do not say which tasks it waits for'
            END)
        FROM task WHERE run_id = :run_id AND task_id = (SELECT task_named(:run_id, :name))
    )
ORDER BY ordinal;
