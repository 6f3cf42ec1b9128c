-- ---
-- needs: [lib/util/time]
-- public: [dated_task]
-- ---

-- One row per task, with names and dates. A run whose clock is relative has no dates.
--
-- Columns:
--   run_id: The run.
--   run: The name of the run.
--   task: The name of the task.
--   category: The group of similar tasks that it belongs to.
--   role: `user`, `auxiliary`, `recovery` or `library`.
--   state: `succeeded`, `failed`, `cancelled` or `unfinished`.
--   tries: The number of its attempts.
--   done_at: When its last attempt was done.
CREATE VIEW dated_task AS
SELECT
    run_id,
    run.name AS run,
    task.name AS task,
    category,
    role,
    task.state,
    tries,
    instant(started_at, done_s) AS done_at
FROM task INNER JOIN run USING (run_id);
