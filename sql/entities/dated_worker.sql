-- ---
-- needs: [lib/util/time]
-- public: [dated_worker]
-- ---

-- One row per worker, with names and dates. A run whose clock is relative has no dates.
--
-- Columns:
--   run_id: The run.
--   run: The name of the run.
--   worker: The name of the worker.
--   host: Its host.
--   cores: The cores that it offers.
--   from_at: When it connected, or where that is not logged, when it got its first attempt.
--   to_at: When it left, or where that is not logged, when its last attempt left it.
--   leave_reason: `released`, `idle`, `lost` or null.
CREATE VIEW dated_worker AS
SELECT
    run_id,
    run.name AS run,
    worker.name AS worker,
    host,
    cores,
    instant(started_at, from_s) AS from_at,
    instant(started_at, to_s) AS to_at,
    leave_reason
FROM worker INNER JOIN run USING (run_id);
