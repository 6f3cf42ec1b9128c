-- ---
-- title: Hosts
-- description: >
--   One row per host, ranked by the time that it lost to failures and to slowness. Failed runs
--   count here, since a bad host is what makes them fail.
-- caption: The hosts that cost the most time, through failures or slowness, come first.
-- params:
--   runs: {type: runs, default: null, description: "By default, all."}
--   since:
--     type: text
--     default: null
--     description: Only runs that started since this, such as 2026-03-01 or 7 days.
--   last: {type: integer, default: null, description: Only so many of the latest runs.}
--   with_failed:
--     type: boolean
--     default: true
--     description: Count runs that failed or did not finish too.
-- columns:
--   host: {description: Its name.}
--   runs: {description: Those that it worked in.}
--   attempts: {description: Sent to it.}
--   failed_attempts: {description: Those that failed or were lost.}
--   failed_pct: {unit: percent, description: Their share.}
--   lost_workers: {description: Its workers that were lost.}
--   slowness:
--     description: >
--       Its attempts' time over that of the same run and category on other hosts, as a geometric
--       mean.
--   failed_s: {unit: seconds, description: Time in the failed attempts.}
--   slow_s: {unit: seconds, description: Time that its slowness added. Below 0 for a fast host.}
-- chart: {type: table}
-- ---
WITH chosen AS (
    SELECT run_id FROM chosen_runs(:'runs', :'since', :last, :with_failed)
),

tried AS (
    SELECT
        run_id,
        worker_id,
        count(*) AS attempts,
        count(*) FILTER (WHERE is_failure(outcome)) AS failed,
        sum(done_s - arrived_s(attempt)) FILTER (
            WHERE is_failure(outcome)
        ) AS failed_s
    FROM attempt
    WHERE run_id IN (SELECT chosen.run_id FROM chosen)
    GROUP BY run_id, worker_id
),

used AS (
    SELECT
        worker.host,
        count(DISTINCT worker.run_id) AS runs,
        coalesce(sum(tried.attempts), 0)::bigint AS attempts,
        coalesce(sum(tried.failed), 0)::bigint AS failed_attempts,
        count(*) FILTER (WHERE worker.leave_reason = 'lost') AS lost_workers,
        elapsed(0, coalesce(sum(tried.failed_s), 0)) AS failed_s
    FROM worker
    INNER JOIN chosen USING (run_id)
    LEFT JOIN tried USING (run_id, worker_id)
    WHERE worker.host IS NOT NULL
    GROUP BY worker.host
),

paced AS (
    SELECT
        host,
        rounded(exp(sum(attempts * ln(slowness)) / sum(attempts))) AS slowness,
        elapsed(0, sum(execution_s - execution_s / slowness)) AS slow_s
    FROM host_pace
    WHERE slowness IS NOT NULL AND run_id IN (SELECT chosen.run_id FROM chosen)
    GROUP BY host
)

SELECT
    used.host,
    used.runs,
    used.attempts,
    used.failed_attempts,
    rounded(100.0 * used.failed_attempts / nullif(used.attempts, 0)) AS failed_pct,
    used.lost_workers,
    paced.slowness,
    used.failed_s,
    paced.slow_s
FROM used
LEFT JOIN paced USING (host)
ORDER BY used.failed_s + greatest(0, paced.slow_s) DESC, used.failed_attempts DESC, used.host ASC;
