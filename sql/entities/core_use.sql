-- ---
-- needs: [lib/replay/cores]
-- ---
CREATE OR REPLACE VIEW core_use AS
SELECT run_id, (each).* FROM (SELECT run_id, core_uses(run_id) AS each FROM run) AS listed;
COMMENT ON VIEW core_use IS
'One row per stretch in which these numbers hold. Empty where the logs do not say when workers '
'join, and with how many cores. Filter it by `run_id`.';
COMMENT ON COLUMN core_use.run_id IS 'The run.';
COMMENT ON COLUMN core_use.start_s IS 'When it began.';
COMMENT ON COLUMN core_use.duration_s IS 'Its length.';
COMMENT ON COLUMN core_use.cores IS 'Of the workers that are connected.';
COMMENT ON COLUMN core_use.busy IS 'Held by attempts.';
COMMENT ON COLUMN core_use.waiting IS
'Wanted by first tries that are submitted, have all their parents done, and will be dispatched.';
