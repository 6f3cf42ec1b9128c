-- ---
-- title: Memory used against memory requested
-- description: One row per attempt whose memory was both requested and measured.
-- caption: Each mark is an attempt. Near 100% it risks being killed, and near 0 it wastes room.
-- params:
--   runs: {type: runs, default: null, description: "By default, all."}
--   since:
--     type: text
--     default: null
--     description: Only runs that started since this, such as 2026-03-01 or 7 days.
--   last: {type: integer, default: null, description: Only so many of the latest runs.}
-- columns:
--   run: {description: Its run's name.}
--   task: {description: The source's id or name for the task.}
--   try: {description: "Which attempt of it, from 1."}
--   category: {description: The task's category.}
--   requested_memory_bytes: {unit: bytes, description: What it asked for.}
--   used_memory_bytes: {unit: bytes, description: The most that was measured.}
--   used_pct: {unit: percent, title: Share of its request, description: Used over requested.}
--   outcome: {description: Of the attempt.}
-- chart: {type: scatter, x: used_memory_bytes, y: used_pct, series: category, flag: outcome}
-- ---
SELECT
    run.name AS run,
    task.name AS task,
    sized.try,
    sized.category,
    sized.requested_memory_bytes,
    sized.used_memory_bytes,
    rounded(100.0 * sized.used_memory_bytes / sized.requested_memory_bytes) AS used_pct,
    sized.outcome
FROM sized_attempts(array(SELECT run_id FROM chosen_runs(:'runs', :'since', :last, TRUE))) AS sized
INNER JOIN run USING (run_id)
INNER JOIN task USING (run_id, task_id)
WHERE sized.requested_memory_bytes IS NOT NULL AND sized.used_memory_bytes IS NOT NULL
ORDER BY run_id, task.ordinal, sized.try;
