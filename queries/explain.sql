-- ---
-- title: Why it took this long
-- description: >
--   One row per finding, the costliest first. Costs are estimates and may overlap, so they do not
--   add up. A healthy run has few findings or none.
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   finding: {description: The name of the file that found it.}
--   cost_s: {unit: seconds, description: The makespan that it is taken to have cost.}
--   message: {description: "What was found, with its evidence."}
--   next_step: {description: What to do about it.}
--   report: {description: The report that shows it.}
-- chart: {type: findings, y: cost_s}
-- ---
-- These stand in for the views of the same names, so that each is worked out once for all findings.
WITH critical_phase AS MATERIALIZED ( -- noqa: L045
    SELECT
        :run_id AS run_id,
        *
    FROM critical_phases(:run_id)
),

setback AS MATERIALIZED ( -- noqa: L045
    SELECT
        :run_id AS run_id,
        *
    FROM setbacks(:run_id)
),

core_use AS MATERIALIZED ( -- noqa: L045
    SELECT
        :run_id AS run_id,
        *
    FROM core_uses(:run_id)
),

straggler AS MATERIALIZED ( -- noqa: L045
    SELECT
        :run_id AS run_id,
        *
    FROM path_stragglers(:run_id)
),

found (finding, cost_s, message, next_step, report) AS MATERIALIZED (
    {{findings}}
)

SELECT
    finding,
    elapsed(0, least(coalesce(cost_s, 0), makespan_of(:run_id))) AS cost_s,
    message,
    next_step,
    report
FROM found
ORDER BY finding = 'unfinished' DESC, cost_s DESC, finding ASC, message ASC;
