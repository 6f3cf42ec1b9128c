-- ---
-- needs: [lib/path/setbacks]
-- public: [setback]
-- ---

-- One row per attempt in which something went wrong or that made a lost file again, with what it
-- cost. Filter it by `run_id`.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   try: The attempt.
--   task: The task's name.
--   host: Where it ran, or failing that, the site that it was sent to.
--   kind: As in `attempt_cause`. A recovery counts under `lost_worker` if the run lost any.
--   is_recovery: Whether it is of a recovery task.
--   is_final: Whether the task failed with it for good.
--   cause: What went wrong, in words.
--   lost_s: As in `attempt_cause`.
--   wait_s: From its end until the next try was dispatched.
--   path_s: What it and that wait took of the critical path.
--   share_s: Its core-seconds over the run's `usual_cores`.
CREATE VIEW setback AS
SELECT
    run_id,
    (each).*
FROM (SELECT
    run_id,
    setbacks(run_id) AS each
    FROM run) AS listed;
