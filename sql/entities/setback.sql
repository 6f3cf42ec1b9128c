-- ---
-- needs: [lib/path/setbacks]
-- ---
CREATE OR REPLACE VIEW setback AS
SELECT run_id, (each).* FROM (SELECT run_id, setbacks(run_id) AS each FROM run) AS listed;
COMMENT ON VIEW setback IS
'One row per attempt in which something went wrong or that made a lost file again, with what it '
'cost. Filter it by `run_id`.';
COMMENT ON COLUMN setback.run_id IS 'The run.';
COMMENT ON COLUMN setback.task_id IS 'The task.';
COMMENT ON COLUMN setback.try IS 'The attempt.';
COMMENT ON COLUMN setback.task IS 'The task''s name.';
COMMENT ON COLUMN setback.host IS 'Where it ran, or failing that, the site that it was sent to.';
COMMENT ON COLUMN setback.kind IS
'As in `attempt_cause`. A recovery counts under `lost_worker` if the run lost any.';
COMMENT ON COLUMN setback.is_recovery IS 'Whether it is of a recovery task.';
COMMENT ON COLUMN setback.is_final IS 'Whether the task failed with it for good.';
COMMENT ON COLUMN setback.cause IS 'What went wrong, in words.';
COMMENT ON COLUMN setback.lost_s IS 'As in `attempt_cause`.';
COMMENT ON COLUMN setback.wait_s IS 'From its end until the next try was dispatched.';
COMMENT ON COLUMN setback.path_s IS 'What it and that wait took of the critical path.';
COMMENT ON COLUMN setback.share_s IS 'Its core-seconds over the run''s `usual_cores`.';
