-- ---
-- needs: [lib/util/time]
-- ---
CREATE OR REPLACE VIEW stage_run AS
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
COMMENT ON VIEW stage_run IS 'One row each time a stage is submitted.';
COMMENT ON COLUMN stage_run.run_id IS 'The run.';
COMMENT ON COLUMN stage_run.stage_id IS 'The stage.';
COMMENT ON COLUMN stage_run.try IS
'From 1. Its tasks'' attempts have this as `attrs -> ''stage_try''`.';
COMMENT ON COLUMN stage_run.start_s IS 'When it was submitted.';
COMMENT ON COLUMN stage_run.duration_s IS 'Null if it is open where the log ends.';
COMMENT ON COLUMN stage_run.planned_tasks IS 'The tasks that it was to run this time.';
COMMENT ON COLUMN stage_run.outcome IS '`succeeded`, `failed`, `cancelled` or null.';
COMMENT ON COLUMN stage_run.detail IS 'Why it failed.';
COMMENT ON COLUMN stage_run.peak_heap_bytes IS 'The largest JVM heap that was sampled during it.';
