-- ---
-- needs: [entities/replica]
-- ---
CREATE OR REPLACE VIEW replica_change AS
SELECT
    run_id,
    file_id,
    worker_id,
    CASE WHEN delta = 1 THEN add_s ELSE drop_s END AS time_s,
    delta,
    size_bytes
FROM (
    SELECT replica.*, generate_series(CASE WHEN drop_s IS NULL THEN 1 ELSE -1 END, 1, 2) AS delta
    FROM replica
    INNER JOIN run USING (run_id)
    WHERE add_s IS NOT NULL AND NOT run.notes ? 'removals'
) AS change;
COMMENT ON VIEW replica_change IS
'One row each time a replica comes or goes. Empty for a run whose logs omit removals, since every '
'replica would seem to stay until its worker left.';
COMMENT ON COLUMN replica_change.run_id IS 'The run.';
COMMENT ON COLUMN replica_change.file_id IS 'The file.';
COMMENT ON COLUMN replica_change.worker_id IS 'The worker.';
COMMENT ON COLUMN replica_change.time_s IS 'When.';
COMMENT ON COLUMN replica_change.delta IS '1 as it comes and -1 as it goes.';
COMMENT ON COLUMN replica_change.size_bytes IS 'The replica''s size.';
