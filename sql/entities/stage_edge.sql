-- ---
-- public: [stage_edge]
-- ---

-- One row per input of a stage. It stands for all edges of their tasks.
--
-- Columns:
--   run_id: The run.
--   parent_id: The `stage_id` that produces.
--   child_id: The `stage_id` that consumes.
--   is_blocking: Whether the child starts only once the parent is done.
--   strategy: How Flink routes records, such as `HASH`.
--   exchange: Flink's word for how they are handed over.
CREATE VIEW stage_edge AS
SELECT
    run_id,
    peer AS parent_id,
    data AS child_id,
    attrs ->> 'blocking' = '1' AS is_blocking,
    attrs ->> 'strategy' AS strategy,
    attrs ->> 'exchange' AS exchange
FROM event
WHERE kind = 'stage.edge';
