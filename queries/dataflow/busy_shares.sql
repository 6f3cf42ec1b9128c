-- ---
-- title: Where the working time went
-- description: >
--   One row per key, the busiest first. In a trace each moment counts for the innermost activity.
--   Without one, an attempt counts for its category, with the busy time that it reports if any.
-- caption: What the workers spent their busy time on, whether or not that held the run up.
-- needs: [worker]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   by:
--     type: text
--     default: operator
--     choices: [operator, worker, activity]
--     description: What to sum by. What has no operator counts under its own name.
-- columns:
--   key: {description: "The operator, worker or activity."}
--   busy_s: {unit: seconds, description: Its working time.}
--   share: {description: Its share of all working time.}
--   is_bottleneck:
--     description: In a stream, whether it has the busiest subtask that is no source. Else null.
-- chart: {type: bar, x: key, y: busy_s, flag: is_bottleneck}
-- ---
WITH summed AS (
    SELECT
        CASE :'by'
            WHEN 'activity' THEN activity
            WHEN 'worker' THEN worker
            ELSE coalesce(operator, activity)
        END AS key,
        sum(busy_s) AS busy_s
    FROM busy_time(:run_id)
    GROUP BY key
)

SELECT
    key,
    elapsed(0, busy_s) AS busy_s,
    round(1e12 * busy_s / nullif(sum(busy_s) OVER (), 0)) / 1e12 AS share,
    key = (SELECT category FROM stream_consumers(:run_id) ORDER BY busy_s DESC LIMIT 1)
    AS is_bottleneck
FROM summed
ORDER BY elapsed(0, busy_s) DESC, key ASC;
