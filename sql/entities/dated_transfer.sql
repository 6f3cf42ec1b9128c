-- ---
-- needs: [entities/transfer, lib/util/time]
-- ---
CREATE OR REPLACE VIEW dated_transfer AS
SELECT
    run_id, run.name AS run, file.name AS file, route, transfer.size_bytes,
    instant(started_at, start_s) AS start_at, instant(started_at, end_s) AS end_at, error
FROM transfer INNER JOIN run USING (run_id) LEFT JOIN file USING (run_id, file_id);
