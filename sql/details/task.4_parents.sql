-- ---
-- title: Parents
-- description: The tasks that it waits for.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: table}
-- ---
SELECT task.name AS task, category, state, tries, done_s
FROM edge
INNER JOIN task ON edge.run_id = task.run_id AND edge.parent_id = task.task_id
WHERE
    edge.run_id = :run_id
    AND edge.child_id = (SELECT task_id FROM task WHERE run_id = :run_id AND name = :name)
ORDER BY ordinal;
