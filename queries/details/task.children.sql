-- ---
-- title: Children
-- description: The tasks that wait for it.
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
WHERE
    run_id = :run_id
    AND task_id = any((SELECT task_children(:run_id, task_named(:run_id, :name)))::integer[])
    AND (
        SELECT tell(
            'Not all are known: the logs do not give the parents of '
            || count_text(nullif(count(*), 0), 'task')
        )
        FROM task WHERE run_id = :run_id AND NOT parents_known
    )
ORDER BY ordinal;
