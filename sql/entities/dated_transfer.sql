-- ---
-- needs: [entities/transfer, lib/util/time]
-- public: [dated_transfer]
-- ---

-- One row per transfer, with names and dates. A run whose clock is relative has no dates.
--
-- Columns:
--   run_id: The run.
--   run: The name of the run.
--   file: The name of the file.
--   route: `from_manager`, `to_manager`, `between_workers` or `from_url`.
--   size_bytes: The bytes that were to be moved.
--   start_at: When the transfer was asked for.
--   end_at: When the file arrived or the transfer failed.
--   error: Why it failed. Null if it did not.
CREATE VIEW dated_transfer AS
SELECT
    run_id,
    run.name AS run,
    file.name AS file,
    route,
    transfer.size_bytes,
    instant(started_at, start_s) AS start_at,
    instant(started_at, end_s) AS end_at,
    error
FROM transfer INNER JOIN run USING (run_id) LEFT JOIN file USING (run_id, file_id);
