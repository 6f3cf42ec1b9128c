-- ---
-- title: Recovery tasks in each state over time
-- description: As task_concurrency, for the tasks that the engine added to make lost files again.
-- caption: The tasks that the engine added to make lost files again.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When the counts changed to these.}
--   waiting: {description: Attempts in the queue.}
--   committing: {description: "Attempts being sent, or waiting on a worker for their inputs."}
--   executing: {description: Attempts whose command is running.}
--   sent:
--     description: >
--       Attempts on a worker that never said when they began, because it was lost or the log ends.
--       Most were executing.
--   retrieving: {description: Attempts that have ended and are not yet done.}
--   done: {description: "Recovery tasks that have finished, with any outcome."}
-- chart:
--   type: step
--   x: time_s
--   y: [waiting, committing, executing, sent, retrieving, done]
--   y_title: Recovery tasks
-- ---
WITH change AS (
    SELECT
        time_s,
        sum(CASE WHEN state = 'waiting' THEN delta ELSE 0 END)::integer AS waiting,
        sum(CASE WHEN state = 'committing' THEN delta ELSE 0 END)::integer AS committing,
        sum(CASE WHEN state = 'executing' THEN delta ELSE 0 END)::integer AS executing,
        sum(CASE WHEN state = 'sent' THEN delta ELSE 0 END)::integer AS sent,
        sum(CASE WHEN state = 'retrieving' THEN delta ELSE 0 END)::integer AS retrieving,
        count(*) FILTER (WHERE state IN ('succeeded', 'failed', 'cancelled'))::integer AS done
    FROM task_state_change
    WHERE run_id = :run_id AND role = 'recovery'
    GROUP BY time_s
)

SELECT
    time_s,
    sum(waiting) OVER (ORDER BY time_s) AS waiting,
    sum(committing) OVER (ORDER BY time_s) AS committing,
    sum(executing) OVER (ORDER BY time_s) AS executing,
    sum(sent) OVER (ORDER BY time_s) AS sent,
    sum(retrieving) OVER (ORDER BY time_s) AS retrieving,
    sum(done) OVER (ORDER BY time_s) AS done
FROM change
ORDER BY time_s;
