-- ---
-- title: A slow host
-- description: >
--   A host on which five or more attempts took half as long again as their categories did
--   elsewhere.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH paced AS (
    SELECT
        host,
        sum(attempts) AS attempts,
        exp(sum(attempts * ln(slowness)) / sum(attempts)) AS slowness,
        sum(execution_s - execution_s / slowness) AS excess_s
    FROM host_pace
    WHERE run_id = :run_id AND slowness IS NOT NULL
    GROUP BY host
),

on_path AS (
    SELECT
        worker.host,
        sum(critical_phase.duration_s) AS executing_s
    FROM critical_phase
    INNER JOIN worker USING (run_id, worker_id)
    WHERE critical_phase.run_id = :run_id AND critical_phase.phase = 'executing'
    GROUP BY worker.host
),

costed AS (
    SELECT
        paced.*,
        greatest(
            paced.excess_s / (SELECT usual_cores(:run_id)),
            on_path.executing_s * (1 - 1 / paced.slowness)
        ) AS cost_s
    FROM paced
    LEFT JOIN on_path USING (host)
    WHERE paced.attempts >= 5 AND paced.slowness >= 1.5
)

SELECT
    cost_s,
    sentence(
        'host ' || host || ' is slow: its ' || count_text(attempts, 'attempt'),
        ' took ' || round(slowness::numeric, 1) || ' times as long as their like on other hosts'
    ) AS message,
    'See whether it is slow in other runs too, and if so leave it out.' AS next_step,
    'hosts' AS report
FROM costed
WHERE cost_s > 0.05 * makespan_of(:run_id);
