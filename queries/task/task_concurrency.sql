-- ---
-- title: Tasks in each state over time
-- description: >
--   One row each time a count changes. Recovery tasks are in the five passing states but not in
--   the totals of finished tasks; libraries are left out.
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
--   done: {description: "The user's tasks that have finished, with any outcome."}
--   failed: {description: Those of them that failed.}
--   done_pct: {unit: percent, description: "Done, as a share of all the user's tasks."}
-- chart: {type: step, x: time_s, y: [waiting, committing, executing, sent, retrieving, done]}
-- ---
WITH change AS (
    SELECT
        time_s,
        sum(CASE WHEN state = 'waiting' THEN delta ELSE 0 END)::integer AS waiting,
        sum(CASE WHEN state = 'committing' THEN delta ELSE 0 END)::integer AS committing,
        sum(CASE WHEN state = 'executing' THEN delta ELSE 0 END)::integer AS executing,
        sum(CASE WHEN state = 'sent' THEN delta ELSE 0 END)::integer AS sent,
        sum(CASE WHEN state = 'retrieving' THEN delta ELSE 0 END)::integer AS retrieving,
        count(*) FILTER (
            WHERE state IN ('succeeded', 'failed', 'cancelled') AND role != 'recovery'
        )::integer AS done,
        count(*) FILTER (WHERE state = 'failed' AND role != 'recovery')::integer AS failed
    FROM task_state_change
    WHERE run_id = :run_id AND role != 'library'
    GROUP BY time_s
)

SELECT
    time_s,
    sum(waiting) OVER (ORDER BY time_s) AS waiting,
    sum(committing) OVER (ORDER BY time_s) AS committing,
    sum(executing) OVER (ORDER BY time_s) AS executing,
    sum(sent) OVER (ORDER BY time_s) AS sent,
    sum(retrieving) OVER (ORDER BY time_s) AS retrieving,
    sum(done) OVER (ORDER BY time_s) AS done,
    sum(failed) OVER (ORDER BY time_s) AS failed,
    100 * (sum(done) OVER (ORDER BY time_s))::double precision / (
        SELECT nullif(tasks, 0) FROM run_summary
        WHERE run_id = :run_id
    ) AS done_pct
FROM change
ORDER BY time_s;
