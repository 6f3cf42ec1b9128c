-- ---
-- title: Where the makespan went
-- description: >
--   One row per phase of the critical path, the longest first. A trace has no attempts, so its rows
--   are the mean over its workers, by function, actor or activity.
-- caption: The parts of the critical path. For a trace, the mean over its threads.
-- params:
--   run_id: {type: run, description: The run to report on.}
--   by:
--     type: text
--     default: phase
--     choices: [phase, category]
--     description: What to sum a critical path by.
-- columns:
--   part: {description: "The phase, category, function, actor or activity."}
--   duration_s: {unit: seconds, description: Its time.}
--   makespan_pct: {unit: percent, description: Its share of the makespan.}
-- chart: {type: shares, x: part, y: duration_s}
-- ---
WITH summed AS (
    SELECT
        CASE
            WHEN NOT has_entity(:run_id, 'attempt') THEN coalesce(category, phase)
            WHEN :'by' = 'category' THEN coalesce(category, phase)
            ELSE phase
        END AS part,
        elapsed(0, sum(duration_s)) AS duration_s
    FROM makespan_parts(:run_id)
    GROUP BY part
)

SELECT
    part,
    duration_s,
    rounded(100 * duration_s / nullif(makespan_of(:run_id), 0)) AS makespan_pct
FROM summed
WHERE duration_s > 0
ORDER BY duration_s DESC, part ASC;
