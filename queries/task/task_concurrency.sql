-- ---
-- title: Tasks in each state over time
-- description: >
--   One row each time a count changes. Recovery tasks are in the five passing states but not in
--   the totals of finished tasks; libraries are left out.
-- caption: Many waiting beside few executing means that something other than cores is in the way.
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
-- chart:
--   type: step
--   x: time_s
--   y: [waiting, committing, executing, sent, retrieving, done]
--   hidden: [done]
--   y_title: Tasks
-- ---
-- Sorting first spares a hash table with an entry for nearly every row.
WITH sorted AS (
    SELECT
        time_s,
        delta,
        state,
        role != 'recovery' AS is_counted
    FROM task_state_change
    WHERE run_id = :run_id AND is_work(role)
    ORDER BY time_s
),

change AS (
    SELECT
        time_s,
        sum(delta) FILTER (WHERE state = 'waiting')::integer AS waiting,
        sum(delta) FILTER (WHERE state = 'committing')::integer AS committing,
        sum(delta) FILTER (WHERE state = 'executing')::integer AS executing,
        sum(delta) FILTER (WHERE state = 'sent')::integer AS sent,
        sum(delta) FILTER (WHERE state = 'retrieving')::integer AS retrieving,
        sum(delta) FILTER (
            WHERE state IN ('succeeded', 'failed', 'cancelled') AND is_counted
        )::integer AS done,
        sum(delta) FILTER (WHERE state = 'failed' AND is_counted)::integer AS failed
    FROM sorted
    GROUP BY time_s
),

counted AS (
    SELECT
        time_s,
        coalesce(sum(waiting) OVER so_far, 0) AS waiting,
        coalesce(sum(committing) OVER so_far, 0) AS committing,
        coalesce(sum(executing) OVER so_far, 0) AS executing,
        coalesce(sum(sent) OVER so_far, 0) AS sent,
        coalesce(sum(retrieving) OVER so_far, 0) AS retrieving,
        coalesce(sum(done) OVER so_far, 0) AS done,
        coalesce(sum(failed) OVER so_far, 0) AS failed,
        100 * coalesce(sum(done) OVER so_far, 0)::double precision / (
            SELECT nullif(tasks, 0) FROM run_summary
            WHERE run_id = :run_id
        ) AS done_pct
    FROM change
    WINDOW so_far AS (ORDER BY time_s ROWS UNBOUNDED PRECEDING)
)

SELECT * FROM counted
ORDER BY time_s;
