-- ---
-- title: How many tasks each task waits for
-- description: One row per task of the user's. A file that was lost and made again has one parent.
-- caption: A task with many parents waits for the slowest of them.
-- needs: [task]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   task: {description: The source's id or name for the task.}
--   dependencies:
--     description: >
--       Its distinct parents. Null if the logs do not say, as for a TaskVine task that never left
--       the queue.
--   category: {description: The task's category.}
-- chart: {type: scatter, x: task, y: dependencies, series: category}
-- ---
WITH counted AS (
    SELECT
        child_id AS task_id,
        count(*) AS parents
    FROM edge
    WHERE run_id = :run_id
    GROUP BY child_id
)

SELECT
    task.name AS task,
    CASE WHEN task.parents_known THEN coalesce(counted.parents, 0) END AS dependencies,
    task.category
FROM task
LEFT JOIN counted USING (task_id)
WHERE task.run_id = :run_id AND is_users_task(task.role)
ORDER BY task.ordinal;
