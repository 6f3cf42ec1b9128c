-- ---
-- title: What has not finished, and what holds it up
-- description: >
--   One row per task with no outcome where the log ends. Those that wait for no other come first,
--   and then those that block the most.
-- caption: The tasks that hold up the most others come first.
-- needs: [task]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   task: {description: The source's id or name for the task.}
--   state:
--     description: >
--       blocked by another task, not_submitted, held, or its attempt's last phase: preparing,
--       waiting, committing, sent, executing or retrieving.
--   in_state_s: {unit: seconds, description: "How long it has been so, where the log ends."}
--   host: {description: Where it was last sent.}
--   blocks:
--     description: >
--       Unfinished tasks that wait for it, directly or not, among those whose parents are known.
--   blocked_by: {link: task, description: "The root of its wait, a failed task if there is any."}
--   cause: {description: "Why it is held, or what went wrong with that other task."}
--   try: {description: Its open attempt. Null if it has none.}
--   category: {description: The task's category.}
-- chart: {type: table}
-- ---
WITH last_phase AS (
    SELECT DISTINCT ON (attempt_phase.task_id)
        attempt_phase.task_id,
        attempt_phase.phase,
        attempt_phase.start_s,
        attempt_phase.worker_id
    FROM attempt_phase
    INNER JOIN task USING (run_id, task_id)
    WHERE attempt_phase.run_id = :run_id AND task.state = 'unfinished'
    ORDER BY attempt_phase.task_id ASC, attempt_phase.try DESC, attempt_phase.start_s DESC
),

hold AS (
    SELECT
        task_id,
        max(held_s) AS held_s
    FROM attempt_trouble
    WHERE run_id = :run_id AND is_held
    GROUP BY task_id
),

trouble AS (
    SELECT
        task.task_id,
        coalesce(attempt_cause.cause, attempt_cause.reason) AS cause
    FROM attempt_cause
    INNER JOIN task USING (run_id, task_id)
    WHERE task.run_id = :run_id AND attempt_cause.try = task.tries
)

SELECT
    task.name AS task,
    CASE
        WHEN hold.task_id IS NOT NULL THEN 'held'
        WHEN task.tries > 0 THEN coalesce(last_phase.phase, 'waiting')
        WHEN blocker.task_id IS NOT NULL THEN 'blocked'
        ELSE 'not_submitted'
    END AS state,
    elapsed(
        coalesce(
            hold.held_s,
            last_phase.start_s,
            CASE WHEN blocker.task_id IS NULL THEN task_release.released_s END,
            0
        ),
        run.makespan_s
    ) AS in_state_s,
    worker.host,
    graph.descendants AS blocks,
    blocker.name AS blocked_by,
    coalesce(own_trouble.cause, blockers_trouble.cause) AS cause,
    nullif(task.tries, 0) AS try,
    task.category
FROM task
INNER JOIN run USING (run_id)
INNER JOIN blocked_tasks(:run_id) AS graph USING (task_id)
LEFT JOIN last_phase USING (task_id)
LEFT JOIN hold USING (task_id)
LEFT JOIN task_release USING (run_id, task_id)
LEFT JOIN trouble AS own_trouble USING (task_id)
LEFT JOIN worker USING (run_id, worker_id)
LEFT JOIN task AS blocker ON blocker.run_id = :run_id AND graph.blocker_id = blocker.task_id
LEFT JOIN trouble AS blockers_trouble ON graph.blocker_id = blockers_trouble.task_id
WHERE task.run_id = :run_id AND task.state = 'unfinished' AND is_work(task.role)
ORDER BY blocker.task_id IS NOT NULL ASC, graph.descendants DESC NULLS LAST, task.ordinal ASC;
