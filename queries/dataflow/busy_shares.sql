-- ---
-- title: Where the working time went
-- description: >
--   One row per key, the busiest first. In a trace each moment counts for the innermost activity.
--   Without one, an attempt counts for its category, with the busy time that it reports if any.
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
-- chart: {type: bar, x: key, y: busy_s}
-- ---
SELECT
    CASE :'by'
        WHEN 'activity' THEN activity
        WHEN 'worker' THEN worker
        ELSE coalesce(operator, activity)
    END AS key,
    elapsed(0, sum(busy_s)) AS busy_s,
    round(1e12 * sum(busy_s) / nullif(sum(sum(busy_s)) OVER (), 0)) / 1e12 AS share
FROM busy_time(:run_id)
GROUP BY key
ORDER BY busy_s DESC, key ASC;
