-- ---
-- needs: [lib/util/time]
-- ---
CREATE OR REPLACE VIEW activity AS
SELECT
    event.run_id,
    event.worker AS lane_id,
    named.value AS name,
    operator.value AS operator,
    event.time_ns AS start_ns,
    event.time_ns + event.dur_ns AS end_ns,
    seconds(event.time_ns - run.origin_ns) AS start_s,
    seconds(event.dur_ns) AS duration_s,
    event.seq AS ordinal,
    event.ref AS caller
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS named ON event.run_id = named.run_id AND event.data = named.id
LEFT JOIN ident AS operator ON event.run_id = operator.run_id AND event.peer = operator.id
WHERE event.kind = 'span';
COMMENT ON VIEW activity IS
'One row per span of a trace. Spans nest, so their sum is not busy time.';
COMMENT ON COLUMN activity.run_id IS 'The run.';
COMMENT ON COLUMN activity.lane_id IS 'Where it ran.';
COMMENT ON COLUMN activity.name IS 'Its type, such as `Processing`, or the name of a slice.';
COMMENT ON COLUMN activity.operator IS 'Its operator, stage, op or category.';
COMMENT ON COLUMN activity.start_ns IS 'On the trace''s own clock.';
COMMENT ON COLUMN activity.end_ns IS 'Null if it never ends.';
COMMENT ON COLUMN activity.start_s IS 'From the run''s origin.';
COMMENT ON COLUMN activity.duration_s IS 'Null if it never ends.';
COMMENT ON COLUMN activity.ordinal IS 'Its place among the starts on its lane.';
COMMENT ON COLUMN activity.caller IS 'The ordinal of the one that it started inside.';
