-- ---
-- title: What went wrong, where and why
-- description: >
--   One row per attempt that failed or was lost, in order of time. Also those that were held or
--   evicted, and those that the engine took for a success although a program in them failed.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   task: {description: The source's id or name for the task.}
--   try: {description: "Which attempt of it, from 1."}
--   outcome: {description: Of the attempt. Null while it is open.}
--   host: {description: "Where it ran, or failing that, the site that it was sent to."}
--   reason: {description: "In a word, such as NONZERO_EXIT or HELD."}
--   exit_code: {description: Of its command.}
--   cause: {description: "In the logs' own words, such as a hold reason."}
--   at_s: {unit: seconds, description: When it went wrong.}
--   lost_s:
--     unit: seconds
--     description: >
--       From dispatch until it was given up, or if it was not, the time in holds, in executions
--       that were cut off and in programs that failed.
--   stderr_tail: {description: "The last 10 lines of its standard error, up to 2,000 bytes."}
--   stderr_path: {description: "The file that they are from, from the run's folder."}
--   task_state: {description: What became of the task in the end.}
--   blocks: {description: "Unfinished tasks that wait for the task, directly or not."}
--   category: {description: The task's category.}
-- chart: {type: table}
-- ---
SELECT
    task.name AS task,
    attempt.try,
    attempt.outcome,
    coalesce(worker.host, attempt.attrs ->> 'site') AS host,
    attempt_cause.reason,
    attempt.exit_code,
    attempt_cause.cause,
    elapsed(
        0,
        coalesce(
            attempt.requeue_s,
            least(attempt.end_s, attempt.abort_s, attempt_trouble.held_s),
            attempt.done_s
        )
    ) AS at_s,
    attempt_cause.lost_s,
    attempt.attrs ->> 'stderr_tail' AS stderr_tail,
    attempt.attrs ->> 'stderr_path' AS stderr_path,
    task.state AS task_state,
    coalesce(graph.descendants, 0) AS blocks,
    task.category
FROM attempt
INNER JOIN attempt_cause USING (run_id, task_id, try)
INNER JOIN task USING (run_id, task_id)
LEFT JOIN attempt_trouble USING (run_id, task_id, try)
LEFT JOIN blocked_tasks(:run_id) AS graph USING (task_id)
LEFT JOIN worker USING (run_id, worker_id)
WHERE attempt.run_id = :run_id
ORDER BY at_s, task.ordinal, attempt.try;
