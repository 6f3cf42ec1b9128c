-- ---
-- needs: [entities/activity, entities/lane, lib/util/time]
-- public: [dated_activity]
-- ---

-- One row per activity of a trace, with names and dates. A run whose clock is relative has no
-- dates.
--
-- Columns:
--   run_id: The run.
--   run: The name of the run.
--   worker: The name of the worker on which it ran.
--   name: Its type, such as `Processing`, or the name of a slice.
--   operator: Its operator, stage, op or category.
--   start_at: When it began.
--   duration_s: How long it took. Null if it never ends.
CREATE VIEW dated_activity AS
SELECT
    run_id,
    run.name AS run,
    worker,
    activity.name,
    operator,
    instant(started_at, start_s) AS start_at,
    duration_s
FROM activity INNER JOIN run USING (run_id) INNER JOIN lane USING (run_id, lane_id);
