-- ---
-- needs: [lib/util/time]
-- public: [session]
-- ---

-- One row per start of a run's engine. A rescue run is a further one.
--
-- Columns:
--   run_id: The run.
--   session: From 1.
--   start_s: When the engine started.
--   stop_s: When it stopped. Null if that is not logged.
--   exit_code: The engine's own.
CREATE VIEW session AS
SELECT
    run_id,
    row_number() OVER (PARTITION BY run_id ORDER BY time_ns, id)::integer AS session,
    seconds(time_ns - origin_ns) AS start_s,
    CASE WHEN next_kind = 'engine.stop' THEN seconds(next_ns - origin_ns) END AS stop_s,
    CASE WHEN next_kind = 'engine.stop' THEN next_value::integer END AS exit_code
FROM (
    SELECT
        run_id,
        id,
        kind,
        time_ns,
        lead(kind) OVER in_order AS next_kind,
        lead(time_ns) OVER in_order AS next_ns,
        lead(value) OVER in_order AS next_value
    FROM event
    WHERE kind IN ('engine.start', 'engine.stop')
    WINDOW in_order AS (PARTITION BY run_id ORDER BY time_ns, id)
) AS engine
INNER JOIN run USING (run_id)
WHERE kind = 'engine.start';
