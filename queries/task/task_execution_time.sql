-- ---
-- title: How long each attempt ran
-- description: >
--   One row per attempt that was sent to a worker, in the order that they were queued. Libraries
--   are left out.
-- caption: A mark far above the rest of its category is a straggler.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   task: {description: The source's id or name for the task.}
--   try: {description: "Which attempt of it, from 1."}
--   execution_s:
--     unit: seconds
--     description: From its command's start to its end. Null if the worker did not report both.
--   on_worker_s:
--     unit: seconds
--     description: >
--       From dispatch until the engine heard of its end or gave it up, so with the staging of its
--       inputs. It bounds execution_s where that is unknown.
--   category: {description: The task's category.}
--   role: {description: "user, auxiliary or recovery."}
--   host: {description: Where it ran.}
--   outcome: {description: "succeeded, failed, cancelled or lost. Null while it is open."}
-- chart: {type: scatter, x: task, y: execution_s, series: category, flag: outcome}
-- ---
SELECT
    task.name AS task,
    attempt.try,
    attempt.execution_s,
    elapsed(
        attempt.dispatch_s,
        left_s(attempt) -- noqa: L027
    ) AS on_worker_s,
    task.category,
    task.role,
    worker.host,
    attempt.outcome
FROM attempt
INNER JOIN task USING (run_id, task_id)
LEFT JOIN worker USING (run_id, worker_id)
WHERE
    attempt.run_id = :run_id
    AND is_work(task.role)
    AND coalesce(attempt.dispatch_s, attempt.start_s, attempt.end_s) IS NOT NULL
ORDER BY attempt.ready_s, task.ordinal, attempt.try;
