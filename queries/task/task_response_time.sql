-- ---
-- title: How long each attempt waited in the queue
-- description: >
--   One row per attempt, in the order that they were queued. TaskVine queues a task as soon as it
--   is submitted, so its wait includes that for its parents.
-- caption: From the queue to a worker. In TaskVine that includes the wait for a task's parents.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   task: {description: The source's id or name for the task.}
--   try: {description: "Which attempt of it, from 1."}
--   response_s:
--     unit: seconds
--     description: >
--       From entering the queue to dispatch. If it was never dispatched, to its cancellation or
--       failure, or else to the end of the log.
--   was_dispatched: {description: "If false, it would have waited longer."}
--   category: {description: The task's category.}
--   role: {description: "user, auxiliary or recovery."}
-- chart: {type: scatter, x: task, y: response_s, series: category}
-- ---
SELECT
    task.name AS task,
    attempt.try,
    elapsed(
        attempt.ready_s,
        least(attempt.dispatch_s, attempt.abort_s, attempt.done_s, run.makespan_s)
    ) AS response_s,
    attempt.dispatch_s IS NOT NULL AS was_dispatched,
    task.category,
    task.role
FROM attempt
INNER JOIN task USING (run_id, task_id)
INNER JOIN run USING (run_id)
WHERE attempt.run_id = :run_id AND attempt.ready_s IS NOT NULL AND is_work(task.role)
ORDER BY attempt.ready_s, task.ordinal, attempt.try;
