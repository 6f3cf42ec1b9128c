-- ---
-- title: Would more workers help?
-- description: >
--   One row: the makespan beside its lower bounds, and estimates of it on more cores.
-- caption: The makespan beside the least that it could be, and estimates of it on more cores.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   makespan_s: {unit: seconds, description: As measured.}
--   cores:
--     description: >
--       The mean number connected while tasks ran, or where that is not logged, the most in use.
--   longest_chain_s:
--     unit: seconds
--     description: >
--       A lower bound: the longest chain of pure execution.
--   work_over_cores_s:
--     unit: seconds
--     description: >
--       The other: core-seconds of execution over cores.
--   parallelism:
--     description: >
--       The work over the longest chain: the cores that it could keep busy.
--   twice_the_cores_s:
--     unit: seconds
--     description: By replay. Null where the logs cannot support an estimate.
--   unlimited_cores_s: {unit: seconds, description: Likewise.}
--   lower_bound_s: {unit: seconds, description: The least that it could take on any cores.}
--   reason: {description: Why there are no estimates.}
-- chart: {type: figures}
-- ---
WITH own AS (
    SELECT round(usual_cores(:run_id))::integer AS cores
),

estimate AS (
    SELECT *
    FROM makespan_estimates(:run_id, (SELECT ARRAY[2 * cores, NULL] FROM own))
)

SELECT
    makespan_of(:run_id) AS makespan_s,
    (SELECT cores FROM own) AS cores,
    min(chain_s) AS longest_chain_s,
    elapsed(0, min(work_s) / (SELECT cores FROM own)) AS work_over_cores_s,
    rounded(min(work_s) / nullif(min(chain_s), 0)) AS parallelism,
    min(estimate_s) FILTER (WHERE cores IS NOT NULL) AS twice_the_cores_s,
    min(estimate_s) FILTER (WHERE cores IS NULL) AS unlimited_cores_s,
    min(lower_bound_s) AS lower_bound_s,
    min(reason) AS reason
FROM estimate
HAVING count(*) > 0;
