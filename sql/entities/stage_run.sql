-- ---
-- needs: [lib/util/time]
-- public: [stage_run]
-- ---

-- One row each time a stage is submitted.
--
-- Columns:
--   run_id: The run.
--   stage_id: The stage.
--   try: From 1. Its tasks' attempts have this as `attrs -> 'stage_try'`.
--   start_s: When it was submitted.
--   duration_s: Null if it is open where the log ends.
--   planned_tasks: The tasks that it was to run this time.
--   outcome: `succeeded`, `failed`, `cancelled` or null.
--   detail: Why it failed.
--   peak_heap_bytes: The largest JVM heap that was sampled during it.
CREATE VIEW stage_run AS
SELECT
    event.run_id,
    event.data AS stage_id,
    event.seq::integer AS try,
    seconds(event.time_ns - run.origin_ns) AS start_s,
    seconds(event.dur_ns) AS duration_s,
    event.value::bigint AS planned_tasks,
    outcome.value AS outcome,
    event.attrs ->> 'detail' AS detail,
    (event.attrs -> 'peak_heap_bytes')::bigint AS peak_heap_bytes
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS outcome
    ON event.run_id = outcome.run_id AND event.peer = outcome.id AND outcome.name = 'outcome'
WHERE event.kind = 'stage.run';
