-- ---
-- title: Scaling
-- description: >
--   One row per series and value of x, over the runs that repeat it. The interval holds the true
--   median with 95% confidence from 6 runs on, and is the whole range up to 8. Runs that failed or
--   did not finish are left out, and named.
-- caption: >
--   How much faster the same work gets as one thing grows. A bar holds the median with 95%
--   confidence, and the dashed line is perfect scaling.
-- params:
--   x:
--     type: text
--     default: workers
--     description: The tag that is varied. With no tag workers, those that joined.
--   series: {type: text, default: null, description: A tag to give a curve for each value of.}
--   baseline:
--     type: number
--     default: null
--     description: The x to measure against. By default, each series' lowest.
--   runs: {type: runs, default: null, description: "By default all, if they are of one workflow."}
--   since:
--     type: text
--     default: null
--     description: Only runs that started since this, such as 2026-03-01 or 7 days.
--   last: {type: integer, default: null, description: Only so many of the latest runs.}
--   with_failed:
--     type: boolean
--     default: false
--     description: Count runs that failed or did not finish too.
-- columns:
--   series: {description: That tag's value.}
--   x: {description: The varied tag's value.}
--   runs: {description: How many repeat it.}
--   median_s: {unit: seconds, description: Their median makespan.}
--   low_s: {unit: seconds, description: The low end of its interval.}
--   high_s: {unit: seconds, description: The high end.}
--   baseline: {description: The x that the next columns are against.}
--   speedup: {description: The baseline's median over this one.}
--   speedup_low: {description: The same over high_s.}
--   speedup_high: {description: The same over low_s.}
--   ideal: {description: x over the baseline.}
--   efficiency_pct: {unit: percent, description: Speed-up over the ideal.}
--   warning: {description: Names the runs in which fewer workers joined than the tag says.}
-- chart: {type: errorbars, x: x, y: [speedup, speedup_low, speedup_high, ideal], series: series}
-- ---
WITH measured AS (
    SELECT
        run.run_id,
        run.name,
        run.makespan_s,
        run_summary.workers,
        coalesce(run.tags ->> :'series', CASE WHEN :'series' != '' THEN '(none)' END, '') AS series,
        coalesce(
            tag_number(run.tags ->> :'x'),
            CASE WHEN :'x' = 'workers' AND NOT run.tags ? :'x' THEN run_summary.workers END
        )::float8 AS x
    FROM chosen_runs(:'runs', :'since', :last, :with_failed)
    INNER JOIN run USING (run_id)
    INNER JOIN run_summary USING (run_id)
),

-- The ranks that bound a median, by the normal approximation to the binomial distribution.
ranked AS (
    SELECT
        *,
        count(*) OVER alike AS repeats,
        row_number() OVER (alike ORDER BY makespan_s) AS place,
        floor((count(*) OVER alike + 1 - 1.96 * sqrt(count(*) OVER alike)) / 2) AS rank
    FROM measured
    WHERE
        x > 0 AND makespan_s > 0 AND (
            SELECT bool_and(is_one_study)
            FROM (
                SELECT check_one_study(array_agg(run_id), :'runs' != '') AS is_one_study
                FROM measured
                WHERE x > 0 AND makespan_s > 0
                GROUP BY series
            ) AS curve
        )
    WINDOW alike AS (PARTITION BY series, x)
),

summed AS (
    SELECT
        series,
        x,
        count(*) AS runs,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY makespan_s) AS median_s,
        min(makespan_s) FILTER (WHERE place >= rank) AS low_s,
        max(makespan_s) FILTER (WHERE place <= repeats + 1 - rank) AS high_s,
        'fewer workers joined than the tag says in ' || names_text(
            array_agg(name || ' (' || workers || ')') FILTER (WHERE :'x' ~ 'worker' AND workers < x)
        ) AS warning
    FROM ranked
    GROUP BY series, x
    HAVING (
        SELECT tell(
            'with no number above 0 in the tag ' || :'x' || ', '
            || names_text(array_agg(name), 'run') || ' cannot be placed'
        )
        FROM measured
        WHERE coalesce(x, 0) <= 0
    )
),

base AS (
    SELECT DISTINCT ON (series)
        series,
        x,
        median_s
    FROM summed
    WHERE x = coalesce(:baseline, x)
    ORDER BY series, x
)

SELECT
    nullif(summed.series, '') AS series,
    summed.x,
    summed.runs,
    elapsed(0, summed.median_s) AS median_s,
    summed.low_s,
    summed.high_s,
    base.x AS baseline,
    rounded(base.median_s / summed.median_s) AS speedup,
    rounded(base.median_s / summed.high_s) AS speedup_low,
    rounded(base.median_s / summed.low_s) AS speedup_high,
    rounded(summed.x / base.x) AS ideal,
    rounded(100 * base.median_s * base.x / (summed.median_s * summed.x)) AS efficiency_pct,
    coalesce(
        summed.warning, CASE WHEN base.x IS NULL THEN 'the series has no run at the baseline' END
    ) AS warning
FROM summed
LEFT JOIN base USING (series)
WHERE tell(summed.warning)
ORDER BY summed.series, summed.x;
