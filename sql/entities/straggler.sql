-- ---
-- needs: [lib/path/stragglers]
-- public: [straggler]
-- ---

-- One row per attempt on the critical path that ran over twice the median of its category, if that
-- has three or more. Filter it by `run_id`.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   task: Its name.
--   category: Its category.
--   stage_id: Its stage, where the engine has those.
--   host: Where it ran.
--   peers: The attempts of the category that succeeded.
--   execution_s: How long it ran.
--   median_s: The category's median.
--   excess_s: The difference.
CREATE VIEW straggler AS
SELECT
    run_id,
    (each).*
FROM (SELECT
    run_id,
    path_stragglers(run_id) AS each
    FROM run) AS listed;
