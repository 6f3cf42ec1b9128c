-- ---
-- needs: [lib/util/time]
-- public: [activity]
-- ---

-- One row per span of a trace. Spans nest, so their sum is not busy time.
--
-- Columns:
--   run_id: The run.
--   lane_id: Where it ran. Null for what is no thread's work: an async event or a summary.
--   name: Its type, such as `Processing`, or the name of a slice.
--   operator: Its operator, stage, op or category.
--   start_ns: On the trace's own clock.
--   end_ns: Null if it never ends.
--   start_s: From the run's origin.
--   duration_s: Null if it never ends.
--   ordinal: Its place among the starts on its lane.
--   caller: The ordinal of the one that it started inside.
--   args: The values that the trace gives with it, such as a Chrome slice's `args`.
CREATE VIEW activity AS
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
    event.ref AS caller,
    event.attrs AS args
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS named ON event.run_id = named.run_id AND event.data = named.id
LEFT JOIN ident AS operator ON event.run_id = operator.run_id AND event.peer = operator.id
WHERE event.kind = 'span';
