-- ---
-- title: How many tasks wait for each task
-- description: >
--   One row per task of the user's. The readers of a file that was lost and made again count for
--   the task that first made it.
-- caption: A delay in a task with many children spreads to all of them.
-- needs: [task]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   task: {description: The source's id or name for the task.}
--   dependents:
--     description: >
--       Its distinct children, among the tasks whose parents are known. Null if no task's are.
--   category: {description: The task's category.}
-- chart: {type: scatter, x: task, y: dependents, series: category}
-- ---
WITH counted AS (
    SELECT
        parent_id AS task_id,
        count(*) AS children
    FROM edge
    WHERE run_id = :run_id
    GROUP BY parent_id
)

SELECT
    task.name AS task,
    CASE
        WHEN bool_or(task.parents_known) OVER () THEN coalesce(counted.children, 0)
    END AS dependents,
    task.category
FROM task
LEFT JOIN counted USING (task_id)
WHERE task.run_id = :run_id AND is_users_task(task.role)
ORDER BY task.ordinal;
