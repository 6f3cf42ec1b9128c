-- ---
-- title: How durations are distributed
-- description: One row per attempt that has the chosen duration. Libraries are left out.
-- caption: Two humps in one category mean two kinds of task, and a long tail means stragglers.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   of:
--     type: text
--     default: execution
--     choices: [execution, queue, staging, retrieval, on_worker, turnaround]
--     description: >
--       Its command; from the queue to dispatch; from dispatch to its start; from its end until it
--       was done; all its time on the worker; or from the queue until it was done.
-- columns:
--   task: {description: The source's id or name for the task.}
--   try: {description: "Which attempt of it, from 1."}
--   category: {description: The task's category.}
--   duration_s: {unit: seconds, description: The chosen duration.}
-- chart: {type: histogram, x: duration_s, series: category}
-- ---
WITH timed AS (
    SELECT
        task.name AS task,
        task.ordinal,
        attempt.try,
        task.category,
        CASE :'of'
            WHEN 'execution' THEN attempt.execution_s
            WHEN 'queue' THEN elapsed(attempt.ready_s, arrived_s(attempt)) -- noqa: L027
            WHEN 'staging' THEN elapsed(attempt.dispatch_s, attempt.start_s)
            WHEN 'retrieval' THEN elapsed(attempt.end_s, attempt.done_s)
            WHEN 'on_worker' THEN elapsed(arrived_s(attempt), left_s(attempt)) -- noqa: L027
            WHEN 'turnaround' THEN elapsed(attempt.ready_s, attempt.done_s)
        END AS duration_s
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    WHERE attempt.run_id = :run_id AND is_work(task.role)
)

SELECT
    task,
    try,
    category,
    duration_s
FROM timed
WHERE duration_s IS NOT NULL
ORDER BY ordinal, try;
