-- ---
-- title: Workers that came late
-- description: >
--   The saving if the largest pool of the run had been there from its start. Where the pool is not
--   logged, the time in which nothing ran and jobs were queued.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH pool AS (
    SELECT
        count(*) AS workers,
        sum(cores) AS cores,
        count(*) FILTER (WHERE is_late) AS late,
        sum(cores) FILTER (WHERE is_late) AS late_cores,
        min(join_s) FILTER (WHERE is_late) AS first_s,
        max(join_s) AS last_s
    FROM (
        SELECT
            *,
            join_s >= max(join_s) OVER () * threshold('least_share') AS is_late
        FROM unnest((SELECT workers FROM replayed))
        WHERE NOT is_replacement
    ) AS joined
),

on_path AS MATERIALIZED (
    SELECT
        sum(idle_s) AS idle_s,
        sum(idle_s) FILTER (WHERE phase = 'queued') > sum(idle_s) / 2 AS is_queued
    FROM critical_phase
    WHERE run_id = :run_id AND phase IN ('waiting for workers', 'queued')
),

evidence AS (
    SELECT
        sentence(
            CASE
                WHEN late = workers THEN 'the ' || count_text(workers, 'worker')
                ELSE
                    late || ' of ' || count_text(workers, 'worker') || ', with ' || late_cores
                    || ' of ' || count_text(cores::numeric, 'core') || ','
            END,
            ' connected only ',
            CASE
                WHEN last_s - first_s < last_s * threshold('least_share') THEN 'at '
                ELSE 'between ' || time_text(first_s) || ' and '
            END,
            time_text(last_s) || ', while there was work to do'
        ) AS message,
        'Start workers earlier, or keep a pool of them.' AS next_step
    FROM pool
    WHERE (SELECT refusal IS NULL FROM replayed)
    UNION ALL
    SELECT
        sentence(
            'nothing ran for ' || time_text(idle_s) || ', while ',
            CASE
                WHEN is_queued THEN 'jobs waited in the batch system''s queue'
                ELSE 'tasks waited for a worker to connect'
            END
        ) AS message,
        CASE
            WHEN is_queued THEN 'Ask for less, cluster short jobs, or use pilot jobs.'
            ELSE 'Start workers earlier, or keep a pool of them.'
        END AS next_step
    FROM on_path
    WHERE (SELECT refusal IS NOT NULL FROM replayed)
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    (SELECT next_step FROM evidence) AS next_step,
    'worker_concurrency' AS report,
    0 AS from_s,
    (SELECT last_s FROM pool) AS to_s
FROM finding_cost
WHERE run_id = :run_id AND finding = 'late_workers' AND is_significant;
