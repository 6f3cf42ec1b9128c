-- ---
-- title: Activities and messages, by how critical they are
-- description: >
--   One row per edge of the program activity graph and window that it falls in, the most critical
--   first. Waits are left out.
-- caption: What each thread did, and the messages between threads.
-- needs: [activity]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   window_s: {type: number, default: null, description: "By default, about a 30th of the run."}
--   threshold_s: {type: number, default: 0, description: Shorter gaps go to their neighbours.}
-- columns:
--   window: {description: "The time since 1970 over the window's length, rounded down."}
--   lane: {description: "Where it ran, or for a message, where it left."}
--   receiver: {description: The lane that a message reached.}
--   activity: {description: "Its type or name, or Unknown for a gap."}
--   operator: {description: "Its operator, stage or op."}
--   start_s: {unit: seconds, description: When it starts in this window.}
--   duration_s: {unit: seconds, description: How long it lasts in it.}
--   path_share: {description: The share of the window's paths that pass through it.}
--   cp: {description: Its critical participation. Null where the log has no message times.}
--   worker: {description: The worker that the lane belongs to.}
--   edge: {description: A number that the parts of one edge share.}
-- chart: {type: lanes}
-- ---
WITH part AS (
    SELECT
        *,
        CASE WHEN (SELECT has_message_times(:run_id)) THEN path_share END AS known_share
    FROM participation(:run_id, :window_s, :threshold_s)
    WHERE end_ns > start_ns OR from_lane != to_lane
)

SELECT
    part.window_number AS "window",
    sender.name AS lane,
    CASE WHEN part.to_lane != part.from_lane THEN receiver.name END AS receiver,
    coalesce(named.value, 'Unknown') AS activity,
    operator.value AS operator,
    seconds(part.start_ns - (SELECT origin_ns FROM run WHERE run_id = :run_id)) AS start_s,
    seconds(part.end_ns - part.start_ns) AS duration_s,
    round(1e12 * part.known_share) / 1e12 AS path_share,
    round(
        1e12 * part.known_share * (part.end_ns - part.start_ns)
        / (part.window_end_ns - part.window_start_ns)
    ) / 1e12 AS cp,
    sender.worker,
    CASE
        WHEN part.edge > 0 THEN part.edge
        ELSE part.edge + (SELECT min(id) - 1 FROM event WHERE run_id = :run_id AND kind = 'message')
    END AS edge
FROM part
INNER JOIN lane AS sender ON sender.run_id = :run_id AND part.from_lane = sender.lane_id
INNER JOIN lane AS receiver ON receiver.run_id = :run_id AND part.to_lane = receiver.lane_id
LEFT JOIN ident AS named ON named.run_id = :run_id AND part.name_id = named.id
LEFT JOIN ident AS operator ON operator.run_id = :run_id AND part.operator_id = operator.id
ORDER BY cp DESC NULLS LAST, start_s ASC, lane ASC, receiver ASC NULLS FIRST;
