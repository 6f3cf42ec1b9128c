-- ---
-- title: How long each attempt's results took to fetch
-- description: One row per attempt whose results were fetched, in the order that they were queued.
-- caption: From when the engine heard of an end until it had the outputs.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   task: {description: The source's id or name for the task.}
--   try: {description: "Which attempt of it, from 1."}
--   retrieval_s:
--     unit: seconds
--     description: From when the engine heard of its end until it had fetched its outputs.
--   category: {description: The task's category.}
--   role: {description: "user, auxiliary or recovery."}
-- chart: {type: scatter, x: task, y: retrieval_s, series: category}
-- ---
SELECT
    task.name AS task,
    attempt.try,
    elapsed(attempt.reported_s, attempt.collected_s) AS retrieval_s,
    task.category,
    task.role
FROM attempt
INNER JOIN task USING (run_id, task_id)
WHERE
    attempt.run_id = :run_id
    AND attempt.reported_s IS NOT NULL
    AND attempt.collected_s IS NOT NULL
    AND is_work(task.role)
ORDER BY attempt.ready_s, task.ordinal, attempt.try;
