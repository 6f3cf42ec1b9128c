-- ---
-- title: What if?
-- description: >
--   One row: how long the run would take with more or fewer workers, without some causes of delay,
--   or with one category made faster. The changes can be combined.
-- caption: >
--   Replay the run with other workers, without a cause of delay, or with one category faster.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   workers:
--     type: text
--     default: null
--     description: A number of workers such as 8, or a factor such as 2x or 0.5x.
--   without:
--     type: text
--     default: null
--     description: Causes as `explain` names them, such as transfers,late_workers.
--   faster:
--     type: text
--     default: null
--     description: A category and how many times as fast it runs, such as align:2.
-- columns:
--   makespan_s: {unit: seconds, description: As measured.}
--   estimate_s: {unit: seconds, description: By replay. Null where the logs cannot support one.}
--   reason: {description: "Why there is no estimate, or that it is approximate."}
--   lower_bound_s:
--     unit: seconds
--     description: Where there is no estimate, the least that it could take, if that is known.
-- chart: {type: figures}
-- ---
SELECT
    makespan_s,
    estimate_s,
    reason,
    lower_bound_s
FROM what_if(:run_id, :'workers', :'without', :'faster');
