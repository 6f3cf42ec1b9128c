-- ---
-- needs: [entities/attempt_stay, entities/task_file, entities/task_role, lib/graph/components]
-- ---

-- Each task of the user's with its subgraph, and how its attempts went.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   task_id: The task.
--   ordinal: Its place among the run's tasks.
--   subgraph: From 1, for the one with the most tasks.
--   execution_s: How long its last attempt ran.
--   failures: Its attempts that failed or were lost.
--   recoveries: The recovery tasks that made its files again.
--   task: Its name.
--   category: Its category.
--   state: Its state.
CREATE FUNCTION subgraph_tasks(of_run integer)
RETURNS TABLE (
    task_id integer, ordinal bigint, subgraph bigint, execution_s double precision,
    failures bigint, recoveries bigint, task text, category text, state text
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH member AS MATERIALIZED (
        SELECT
            task_id,
            ordinal,
            (SELECT component_leaders(of_run))[task_id] AS component,
            tries,
            name,
            category,
            state
        FROM task
        WHERE run_id = of_run AND is_users_task(role)
    ),

    ranked AS (
        SELECT
            component,
            dense_rank() OVER (ORDER BY count(*) DESC, min(ordinal) ASC) AS subgraph
        FROM member
        GROUP BY component
    ),

    failed AS (
        SELECT
            task_id,
            count(*) AS failures
        FROM attempt
        WHERE
            run_id = of_run AND is_failure(outcome)
            AND (SELECT failed_attempts > 0 FROM run_summary WHERE run_id = of_run)
        GROUP BY task_id
    ),

    recovered AS (
        SELECT
            file.producer_id AS task_id,
            count(DISTINCT task.task_id) AS recoveries
        FROM task
        INNER JOIN task_file USING (run_id, task_id)
        INNER JOIN file USING (run_id, file_id)
        WHERE
            task.run_id = of_run AND task.role = 'recovery' AND task_file.is_output
            AND (SELECT recovery_tasks > 0 FROM run_summary WHERE run_id = of_run)
        GROUP BY file.producer_id
    )

    SELECT
        member.task_id,
        member.ordinal,
        ranked.subgraph,
        attempt.execution_s,
        coalesce(failed.failures, 0),
        coalesce(recovered.recoveries, 0),
        member.name,
        member.category,
        member.state
    FROM member
    INNER JOIN ranked ON member.component = ranked.component
    LEFT JOIN attempt
        ON attempt.run_id = of_run AND member.task_id = attempt.task_id
            AND member.tries = attempt.try
    LEFT JOIN failed ON member.task_id = failed.task_id
    LEFT JOIN recovered ON member.task_id = recovered.task_id;
END;
