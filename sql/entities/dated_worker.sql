-- ---
-- needs: [lib/util/time]
-- ---
CREATE OR REPLACE VIEW dated_worker AS
SELECT
    run_id, run.name AS run, worker.name AS worker, host, cores,
    instant(started_at, from_s) AS from_at, instant(started_at, to_s) AS to_at, leave_reason
FROM worker INNER JOIN run USING (run_id);
