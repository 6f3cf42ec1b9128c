-- ---
-- title: Categories, stages, functions and counters
-- description: >
--   One row per thing that was measured, the greatest effect first. Values are in seconds, but for
--   counters. A count is for one run.
-- caption: What took longer or less, with the greatest effect on the makespan first.
-- params:
--   a: {type: runs, description: The baseline.}
--   b: {type: runs, description: What is compared with it.}
--   since:
--     type: text
--     default: null
--     description: Only runs that started since this, such as 2026-03-01 or 7 days.
--   last: {type: integer, default: null, description: Only so many of the latest runs.}
-- columns:
--   kind: {description: "category, stage, actor, activity, function or counter."}
--   name: {description: Its name.}
--   verdict: {description: "On the mean: new, gone, same, higher, lower, noise or untested."}
--   effect_s:
--     unit: seconds
--     description: The change in its total time, over the cores or threads that shared it.
--   count_a: {description: "Attempts that succeeded, calls or samples in A."}
--   count_b: {description: In B.}
--   mean_a: {description: "For a function, of its exclusive time."}
--   mean_b: {description: In B.}
--   change_pct: {unit: percent, description: Of the mean.}
--   deviation_a: {description: "The standard deviation, over n - 1."}
--   deviation_b: {description: In B.}
--   median_a:
--     description: Null for functions and counters. In a group, the mean of the runs' medians.
--   median_b: {description: In B.}
--   p95_a: {description: "The 95th percentile, likewise."}
--   p95_b: {description: In B.}
-- chart: {type: table}
-- ---
SELECT
    kind,
    name,
    verdict,
    effect_s,
    count_a,
    count_b,
    mean_a,
    mean_b,
    rounded(100 * (mean_b - mean_a) / nullif(abs(mean_a), 0)) AS change_pct,
    deviation_a,
    deviation_b,
    median_a,
    median_b,
    p95_a,
    p95_b
FROM measure_changes(:'a', :'b', :'since', :last)
ORDER BY abs(effect_s) DESC NULLS LAST, kind ASC, name ASC;
