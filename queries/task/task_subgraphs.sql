-- ---
-- title: The separate graphs of a workflow
-- description: >
--   One row per task of the user's. Tasks are in one subgraph if dependencies join them; sharing
--   an input does not.
-- needs: [task]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   subgraph: {description: "From 1, largest first."}
--   task: {description: The source's id or name for the task.}
--   category: {description: The task's category.}
--   state: {description: "succeeded, failed, cancelled or unfinished."}
--   execution_s: {unit: seconds, description: Of its last attempt.}
--   failures: {description: Its attempts that failed or were lost.}
--   recoveries: {description: Recovery tasks that made one of its files again.}
--   input_files: {description: "The files that it reads, separated by spaces."}
--   output_files: {description: "The files that it is to write, separated by spaces."}
-- chart: {type: graph}
-- ---
WITH member AS (
    SELECT
        task.task_id,
        task.name,
        task.category,
        task.state,
        task.ordinal,
        count(*) OVER (PARTITION BY joined.component) AS graph_size,
        min(task.ordinal) OVER (PARTITION BY joined.component) AS graph_ordinal
    FROM task
    INNER JOIN task_components(:run_id) AS joined USING (task_id)
    WHERE task.run_id = :run_id AND is_users_task(task.role)
),

tried AS (
    SELECT
        attempt.task_id,
        max(attempt.execution_s) FILTER (WHERE attempt.try = task.tries) AS execution_s,
        count(*) FILTER (WHERE is_failure(attempt.outcome)) AS failures
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    WHERE attempt.run_id = :run_id
    GROUP BY attempt.task_id
),

recovered AS (
    SELECT
        file.producer_id AS task_id,
        count(DISTINCT task.task_id) AS recoveries
    FROM task
    INNER JOIN task_file USING (run_id, task_id)
    INNER JOIN file USING (run_id, file_id)
    WHERE task.run_id = :run_id AND task.role = 'recovery' AND task_file.is_output
    GROUP BY file.producer_id
)

SELECT
    dense_rank() OVER (ORDER BY member.graph_size DESC, member.graph_ordinal ASC) AS subgraph,
    member.name AS task,
    member.category,
    member.state,
    tried.execution_s,
    coalesce(tried.failures, 0) AS failures,
    coalesce(recovered.recoveries, 0) AS recoveries,
    task_file_names.input_files,
    task_file_names.output_files
FROM member
LEFT JOIN tried ON member.task_id = tried.task_id
LEFT JOIN recovered ON member.task_id = recovered.task_id
LEFT JOIN task_file_names
    ON task_file_names.run_id = :run_id AND member.task_id = task_file_names.task_id
ORDER BY subgraph, member.ordinal;
