-- ---
-- needs: [lib/path/critical_phases]
-- ---
CREATE OR REPLACE VIEW critical_phase AS
SELECT run_id, (each).* FROM (SELECT run_id, critical_phases(run_id) AS each FROM run) AS listed;
COMMENT ON VIEW critical_phase IS
'One row per stretch of a run''s critical path. They tile its makespan. It is worked out when it '
'is read, so filter it by `run_id`.';
COMMENT ON COLUMN critical_phase.run_id IS 'The run.';
COMMENT ON COLUMN critical_phase.task_id IS 'The task. Null in the shutdown.';
COMMENT ON COLUMN critical_phase.try IS 'The attempt.';
COMMENT ON COLUMN critical_phase.worker_id IS 'The attempt''s worker.';
COMMENT ON COLUMN critical_phase.phase IS 'One of those in [explain.md](explain.md).';
COMMENT ON COLUMN critical_phase.start_s IS 'When it began.';
COMMENT ON COLUMN critical_phase.end_s IS 'When it ended.';
COMMENT ON COLUMN critical_phase.duration_s IS 'Its length.';
COMMENT ON COLUMN critical_phase.idle_s IS 'The part of it in which no attempt was on any worker.';
