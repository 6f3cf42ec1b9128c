-- ---
-- title: The program's own work
-- description: >
--   Time in which the engine stood still because the user's program was busy: before submitting
--   tasks, with their results, or after the last.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH pause AS (
    SELECT
        CASE phase WHEN 'submit' THEN 'before' WHEN 'tail' THEN 'after' ELSE 'between' END AS place,
        at_s,
        seconds
    FROM replayed_part
    WHERE finding = 'slow_program'
    UNION ALL
    SELECT
        CASE phase WHEN 'shutdown' THEN 'after' ELSE 'before' END AS place,
        start_s AS at_s,
        idle_s AS seconds
    FROM critical_phase
    WHERE
        run_id = :run_id AND phase IN ('not yet submitted', 'shutdown')
        AND (SELECT refusal IS NOT NULL FROM replayed)
),

-- The pause to show, if one stands for much of them all.
longest AS (
    SELECT * FROM pause
    WHERE seconds >= (SELECT sum(seconds) FROM pause) / 2
    ORDER BY seconds DESC
    LIMIT 1
),

summed AS (
    SELECT
        place,
        sum(seconds) AS seconds,
        sum(sum(seconds)) OVER () AS all_s
    FROM pause
    GROUP BY place
),

evidence AS (
    SELECT
        sentence(
            'no task could be started while the program was busy with something else: ',
            string_agg(
                time_text(seconds) || CASE place
                    WHEN 'before' THEN ' before it submitted tasks'
                    WHEN 'between' THEN ' after it took results'
                    ELSE ' after the last task'
                END,
                ', and ' ORDER BY seconds DESC
            )
        ) AS message,
        CASE (array_agg(place ORDER BY seconds DESC))[1]
            WHEN 'between'
                THEN 'Move the work on results into tasks or a thread, or do it at the end.'
            WHEN 'before' THEN 'Move that preparation into tasks, or let the engine run during it.'
            ELSE 'Look at what the program does after its last task, and move that into tasks.'
        END AS next_step
    FROM summed
    WHERE seconds >= all_s * threshold('least_share')
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    (SELECT next_step FROM evidence) AS next_step,
    'task_concurrency' AS report,
    (SELECT at_s FROM longest) AS from_s,
    (SELECT at_s + seconds FROM longest) AS to_s
FROM finding_cost
WHERE run_id = :run_id AND finding = 'slow_program' AND is_significant;
