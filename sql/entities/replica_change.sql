-- ---
-- needs: [entities/replica]
-- public: [replica_change]
-- ---

-- One row each time a replica comes or goes. Empty for a run whose logs omit removals, since every
-- replica would seem to stay until its worker left.
--
-- Columns:
--   run_id: The run.
--   file_id: The file.
--   worker_id: The worker.
--   time_s: When.
--   delta: 1 as it comes and -1 as it goes.
--   size_bytes: The replica's size.
CREATE VIEW replica_change AS
SELECT
    run_id,
    file_id,
    worker_id,
    CASE WHEN delta = 1 THEN add_s ELSE drop_s END AS time_s,
    delta,
    size_bytes
FROM (
    SELECT
        replica.*,
        generate_series(CASE WHEN drop_s IS NULL THEN 1 ELSE -1 END, 1, 2) AS delta
    FROM replica
    INNER JOIN run USING (run_id)
    WHERE add_s IS NOT NULL AND NOT run.notes ? 'removals'
) AS change;
