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
