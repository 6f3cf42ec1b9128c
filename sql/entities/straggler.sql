-- ---
-- needs: [lib/path/stragglers]
-- ---
CREATE OR REPLACE VIEW straggler AS
SELECT run_id, (each).* FROM (SELECT run_id, path_stragglers(run_id) AS each FROM run) AS listed;
COMMENT ON VIEW straggler IS
'One row per attempt on the critical path that ran over twice the median of its category, if '
'that has three or more. Filter it by `run_id`.';
COMMENT ON COLUMN straggler.run_id IS 'The run.';
COMMENT ON COLUMN straggler.task_id IS 'The task.';
COMMENT ON COLUMN straggler.task IS 'Its name.';
COMMENT ON COLUMN straggler.category IS 'Its category.';
COMMENT ON COLUMN straggler.stage_id IS 'Its stage, where the engine has those.';
COMMENT ON COLUMN straggler.host IS 'Where it ran.';
COMMENT ON COLUMN straggler.peers IS 'The attempts of the category that succeeded.';
COMMENT ON COLUMN straggler.execution_s IS 'How long it ran.';
COMMENT ON COLUMN straggler.median_s IS 'The category''s median.';
COMMENT ON COLUMN straggler.excess_s IS 'The difference.';
