-- ---
-- public: [stage]
-- ---

-- Dataflow engines tie whole stages together, and not single tasks.

-- One row per Spark stage or Flink vertex, whether or not it ran.
--
-- Columns:
--   run_id: The run.
--   stage_id: Its id in `ident`.
--   name: Spark's number for it, or Flink's name.
--   title: Spark's name for it, which is where the program asked for it.
--   ordinal: Its place in the engine's order.
--   planned_tasks: Its partitions, or its parallelism.
CREATE VIEW stage AS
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
