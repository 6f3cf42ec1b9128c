-- ---
-- title: Critical participation
-- description: >
--   One row per window and key. CP is the key's share of all the paths that could be critical, and
--   over activities it sums to 1. Beside it is the plain share of time, as a profiler gives it.
--   Where the log has no message times, CP is null and the share is of the whole run's busy time.
-- caption: >
--   CP is the share of the paths that could be critical. What leads in CP holds the run up, even
--   with a small share of the time.
-- needs: [message]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   by:
--     type: text
--     default: activity
--     choices: [activity, worker, operator, link]
--     description: What to sum by.
--   window_s: {type: number, default: null, description: "By default, about a 30th of the run."}
--   threshold_s: {type: number, default: 0, description: Shorter gaps go to their neighbours.}
--   zeros: {type: boolean, default: false, description: List keys that are on no path too.}
-- columns:
--   window: {description: "The time since 1970 over the window's length, rounded down."}
--   key: {description: "The activity, worker or operator, or SENDER>RECEIVER."}
--   cp: {description: Its critical participation.}
--   share: {description: "Its share of the time of all activities, gaps and messages but waits."}
--   start_s: {unit: seconds, description: When the window starts.}
--   end_s: {unit: seconds, description: When it ends.}
-- chart: {type: stack, x: [start_s, end_s], y: [cp, share], series: key, timed: true}
-- ---
WITH summed AS (
    SELECT
        window_number,
        from_lane,
        to_lane,
        name_id,
        operator_id,
        min(window_start_ns) AS start_ns,
        min(window_end_ns) AS end_ns,
        sum(path_share * (end_ns - start_ns)) AS critical_ns,
        sum((end_ns - start_ns)::double precision) AS plain_ns
    FROM participation(:run_id, :window_s, :threshold_s)
    WHERE (SELECT has_message_times(:run_id))
    GROUP BY window_number, from_lane, to_lane, name_id, operator_id, NULL::xid
),

keyed AS (
    SELECT
        summed.window_number,
        CASE
            WHEN :'by' = 'activity' THEN coalesce(named.value, 'Unknown')
            WHEN :'by' = 'operator' THEN operator.value
            WHEN :'by' = 'worker' AND summed.from_lane = summed.to_lane THEN sender.worker
            WHEN :'by' = 'link' AND summed.from_lane != summed.to_lane
                THEN sender.worker || '>' || receiver.worker
        END AS key,
        summed.critical_ns / (summed.end_ns - summed.start_ns) AS cp,
        summed.plain_ns
        / nullif(sum(summed.plain_ns) OVER (PARTITION BY summed.window_number), 0) AS share,
        seconds(summed.start_ns - (SELECT origin_ns FROM run WHERE run_id = :run_id)) AS start_s,
        seconds(summed.end_ns - (SELECT origin_ns FROM run WHERE run_id = :run_id)) AS end_s
    FROM summed
    INNER JOIN lane AS sender ON sender.run_id = :run_id AND summed.from_lane = sender.lane_id
    INNER JOIN lane AS receiver ON receiver.run_id = :run_id AND summed.to_lane = receiver.lane_id
    LEFT JOIN ident AS named ON named.run_id = :run_id AND summed.name_id = named.id
    LEFT JOIN ident AS operator ON operator.run_id = :run_id AND summed.operator_id = operator.id

    UNION ALL

    SELECT
        NULL AS window_number,
        CASE :'by'
            WHEN 'activity' THEN activity WHEN 'operator' THEN operator WHEN 'worker' THEN worker
        END AS key,
        NULL AS cp,
        busy_s / nullif(sum(busy_s) OVER (), 0) AS share,
        0 AS start_s,
        (SELECT makespan_s FROM run WHERE run_id = :run_id) AS end_s
    FROM busy_time(:run_id)
    WHERE (SELECT NOT has_message_times(:run_id))
)

SELECT
    window_number AS "window",
    key,
    round(sum(cp)::numeric, 12)::double precision AS cp,
    round(sum(share)::numeric, 12)::double precision AS share,
    start_s,
    end_s
FROM keyed
WHERE key IS NOT NULL
GROUP BY window_number, start_s, end_s, key
HAVING sum(cp) > 0 OR :zeros OR window_number IS NULL
ORDER BY window_number ASC, cp DESC, share DESC, key ASC;
