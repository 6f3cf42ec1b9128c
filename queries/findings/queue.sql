-- ---
-- title: What queued tasks were waiting for
-- description: >
--   A note, where tasks that could have run waited for a tenth of the makespan.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH obstacle AS (
    SELECT
        cost_s,
        CASE finding
            WHEN 'idle_cores' THEN 'room on a worker that had free cores'
            WHEN 'slow_program' THEN 'the program to let the engine run'
            WHEN 'engine_delay' THEN 'the engine to dispatch them'
            WHEN 'slow_transfers' THEN 'the files of other tasks to be moved'
            WHEN 'slow_startup' THEN 'cores whose tasks had yet to start'
            WHEN 'late_workers' THEN 'workers to connect'
        END AS awaited
    FROM finding_cost
    WHERE run_id = :run_id AND is_significant
),

waiting AS (
    SELECT max(dispatch_s - release_s) AS longest_s
    FROM unnest((SELECT attempts FROM replayed))
    WHERE previous IS NULL
),

on_path AS (
    SELECT sum(duration_s) AS queued_s
    FROM critical_phase
    WHERE run_id = :run_id AND phase = 'queued'
)

SELECT
    'note' AS cause,
    NULL::float8 AS cost_s,
    sentence(
        'queued tasks were waiting for ',
        (
            SELECT string_agg(awaited, ', for ' ORDER BY cost_s DESC) || ', and otherwise for '
            FROM obstacle
        ),
        'a free core'
    ) AS message
FROM replayed
WHERE
    refusal IS NULL
    AND (stretches IS NOT NULL
        OR (SELECT longest_s FROM waiting) >= threshold('least_share') * makespan_s)
UNION ALL
SELECT
    'note' AS cause,
    NULL AS cost_s,
    sentence(
        'the critical path was queued for ' || time_text((SELECT queued_s FROM on_path)),
        ', waiting to be given a slot. The logs do not say whether one was free'
    ) AS message
FROM replayed
WHERE refusal IS NOT NULL
    AND (SELECT queued_s FROM on_path) >= threshold('least_share') * makespan_s;
