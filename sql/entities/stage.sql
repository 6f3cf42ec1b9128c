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
