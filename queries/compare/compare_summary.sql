-- ---
-- title: The two sides
-- description: One row. The makespan of a group is the mean of its runs.
-- caption: The makespan of a group is the mean of its runs.
-- params:
--   a: {type: runs, description: The baseline.}
--   b: {type: runs, description: What is compared with it.}
--   since:
--     type: text
--     default: null
--     description: Only runs that started since this, such as 2026-03-01 or 7 days.
--   last: {type: integer, default: null, description: Only so many of the latest runs.}
--   fail_over:
--     type: number
--     default: 10
--     description: The change that is a regression, in percent.
-- columns:
--   runs_a: {description: The names of A's runs.}
--   runs_b: {description: Those of B's.}
--   a_s: {unit: seconds, description: A's makespan.}
--   b_s: {unit: seconds, description: B's.}
--   change_s: {unit: seconds, description: B minus A.}
--   change_pct: {unit: percent, description: That over A.}
--   verdict: {description: "same, higher, lower, noise, or untested with one run a side."}
--   failed_or_unfinished: {description: Such runs in B.}
--   is_regression:
--     description: Whether there is one of those, or B is slower by more than fail_over.
--   latest_a: {link: run, description: The id of A's latest run.}
--   latest_b: {link: run, description: That of B's.}
-- chart: {type: figures}
-- ---
WITH side AS (
    SELECT
        compared.side,
        names_text(array_agg(run.name) FILTER (WHERE compared.is_used)) AS names,
        count(*) FILTER (WHERE compared.is_used) AS runs,
        (
            array_agg(run.run_id ORDER BY run.started_at DESC NULLS LAST, run.run_id DESC)
            FILTER (WHERE compared.is_used)
        )[1] AS latest,
        avg(run.makespan_s) FILTER (WHERE compared.is_used) AS mean_s,
        stddev_samp(run.makespan_s) FILTER (WHERE compared.is_used) AS deviation_s,
        count(*) FILTER (WHERE NOT is_sound(run.state, run.outcome)) AS unsound
    FROM compared_runs(:'a', :'b', :'since', :last) AS compared
    INNER JOIN run USING (run_id)
    GROUP BY compared.side
),

a AS (
    SELECT * FROM side WHERE side = 'a'
),

b AS (
    SELECT * FROM side WHERE side = 'b'
)

SELECT
    a.names AS runs_a,
    b.names AS runs_b,
    elapsed(0, a.mean_s) AS a_s,
    elapsed(0, b.mean_s) AS b_s,
    elapsed(a.mean_s, b.mean_s) AS change_s,
    rounded(100 * (b.mean_s - a.mean_s) / nullif(a.mean_s, 0)) AS change_pct,
    verdict(a.runs, a.mean_s, a.deviation_s, b.runs, b.mean_s, b.deviation_s) AS verdict,
    b.unsound AS failed_or_unfinished,
    b.unsound > 0 OR rounded(b.mean_s - a.mean_s * (1 + :fail_over / 100.0)) > 0 AS is_regression,
    a.latest AS latest_a,
    b.latest AS latest_b
FROM a
CROSS JOIN b;
