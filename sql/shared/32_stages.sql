-- Dataflow engines tie whole stages together, and not single tasks.

CREATE OR REPLACE VIEW stage AS
SELECT
    event.run_id,
    event.data AS stage_id,
    ident.value AS name,
    event.attrs ->> 'title' AS title,
    event.seq AS ordinal,
    event.value::bigint AS planned_tasks
FROM event
INNER JOIN ident ON event.run_id = ident.run_id AND event.data = ident.id AND ident.name = 'stage'
WHERE event.kind = 'stage.def';
COMMENT ON VIEW stage IS 'One row per Spark stage or Flink vertex, whether or not it ran.';
COMMENT ON COLUMN stage.run_id IS 'The run.';
COMMENT ON COLUMN stage.stage_id IS 'Its id in `ident`.';
COMMENT ON COLUMN stage.name IS 'Spark''s number for it, or Flink''s name.';
COMMENT ON COLUMN stage.title IS 'Spark''s name for it, which is where the program asked for it.';
COMMENT ON COLUMN stage.ordinal IS 'Its place in the engine''s order.';
COMMENT ON COLUMN stage.planned_tasks IS 'Its partitions, or its parallelism.';

CREATE OR REPLACE VIEW stage_edge AS
SELECT
    run_id,
    peer AS parent_id,
    data AS child_id,
    attrs ->> 'blocking' = '1' AS is_blocking,
    attrs ->> 'strategy' AS strategy,
    attrs ->> 'exchange' AS exchange
FROM event
WHERE kind = 'stage.edge';
COMMENT ON VIEW stage_edge IS
'One row per input of a stage. It stands for all edges of their tasks.';
COMMENT ON COLUMN stage_edge.run_id IS 'The run.';
COMMENT ON COLUMN stage_edge.parent_id IS 'The `stage_id` that produces.';
COMMENT ON COLUMN stage_edge.child_id IS 'The `stage_id` that consumes.';
COMMENT ON COLUMN stage_edge.is_blocking IS
'Whether the child starts only once the parent is done.';
COMMENT ON COLUMN stage_edge.strategy IS 'How Flink routes records, such as `HASH`.';
COMMENT ON COLUMN stage_edge.exchange IS 'Flink''s word for how they are handed over.';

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

CREATE OR REPLACE VIEW job AS
SELECT
    event.run_id,
    event.seq AS job,
    seconds(event.time_ns - run.origin_ns) AS start_s,
    seconds(event.dur_ns) AS duration_s,
    outcome.value AS outcome,
    string_to_array(event.attrs ->> 'stages', ' ') AS stages
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS outcome
    ON event.run_id = outcome.run_id AND event.peer = outcome.id AND outcome.name = 'outcome'
WHERE event.kind = 'job';
COMMENT ON VIEW job IS 'One row per job of a Spark application.';
COMMENT ON COLUMN job.run_id IS 'The run.';
COMMENT ON COLUMN job.job IS 'Spark''s number for it.';
COMMENT ON COLUMN job.start_s IS 'When it was submitted. The oldest logs do not say.';
COMMENT ON COLUMN job.duration_s IS 'Null if it is open where the log ends.';
COMMENT ON COLUMN job.outcome IS '`succeeded`, `failed` or null.';
COMMENT ON COLUMN job.stages IS 'The names of the stages that it needs, skipped ones included.';
