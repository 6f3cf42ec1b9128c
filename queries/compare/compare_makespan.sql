-- ---
-- title: The change in makespan, by phase and category
-- description: One row per part of makespan_breakdown. The changes add up to that of the makespan.
-- caption: >
--   The parts of the critical path that grew or shrank. They add up to the change in makespan.
-- params:
--   a: {type: runs, description: The baseline.}
--   b: {type: runs, description: What is compared with it.}
--   since:
--     type: text
--     default: null
--     description: Only runs that started since this, such as 2026-03-01 or 7 days.
--   last: {type: integer, default: null, description: Only so many of the latest runs.}
--   by_category: {type: boolean, default: true, description: Split each phase by category.}
-- columns:
--   phase: {description: "Of the critical path. In a trace, executing or idle."}
--   category: {description: "Of the task. In a trace, the function, actor or activity."}
--   a_s: {unit: seconds, description: Its time in A.}
--   b_s: {unit: seconds, description: Its time in B.}
--   change_s: {unit: seconds, description: B minus A.}
--   verdict:
--     description: new, gone, same, higher, lower, noise, or untested with one run a side.
-- chart: {type: shares, x: [phase, category], y: change_s}
-- ---
SELECT
    phase,
    category,
    a_s,
    b_s,
    change_s,
    verdict
FROM makespan_changes(:'a', :'b', :'since', :last, :by_category)
ORDER BY abs(change_s) DESC, phase ASC, category ASC;
