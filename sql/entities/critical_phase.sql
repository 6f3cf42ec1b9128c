-- ---
-- needs: [lib/path/critical_phases]
-- public: [critical_phase]
-- ---

-- One row per stretch of a run's critical path. They tile its makespan. It is worked out when it is
-- read, so filter it by `run_id`.
--
-- Columns:
--   run_id: The run.
--   task_id: The task. Null in the shutdown.
--   try: The attempt.
--   worker_id: The attempt's worker.
--   phase: One of those in [explain.md](guides/explain.md).
--   start_s: When it began.
--   end_s: When it ended.
--   duration_s: Its length.
--   idle_s: The part of it in which no attempt was on any worker.
CREATE VIEW critical_phase AS
SELECT
    run_id,
    (each).*
FROM (SELECT
    run_id,
    critical_phases(run_id) AS each
    FROM run) AS listed;
