-- ---
-- title: Slow start-up
-- description: >
--   Time in which tasks waited on their workers for a library, a mini-task or an environment to get
--   ready.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH worst AS (
    SELECT
        category,
        bool_or(is_call) AS is_call,
        sum(seconds) AS seconds
    FROM replayed_part
    INNER JOIN unnest((SELECT attempts FROM replayed)) ON attempt = id
    WHERE finding = 'slow_startup'
    GROUP BY category
    ORDER BY seconds DESC, category ASC
    LIMIT 1
),

waiting AS (
    SELECT
        count(*) AS attempts,
        array_agg(attempt.task_id) AS task_ids,
        count(DISTINCT attempt.worker_id) AS workers,
        max(attempt.start_s - coalesce(attempt.sent_s, attempt.dispatch_s)) AS longest_s
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    WHERE
        run_id = :run_id AND coalesce(task.category, '') = (SELECT category FROM worst)
        AND attempt.start_s - coalesce(attempt.sent_s, attempt.dispatch_s)
        >= threshold('least_startup_s')
),

evidence AS (
    SELECT
        sentence(
            count_text(waiting.attempts, 'task'), ' in ' || short_text(nullif(worst.category, '')),
            ' waited on ' || count_text(waiting.workers, 'worker') || ' for up to '
            || time_text(waiting.longest_s),
            CASE
                WHEN worst.is_call THEN ', while their library started'
                WHEN EXISTS (SELECT FROM file WHERE run_id = :run_id AND type = 'task')
                    THEN ', while a mini-task made an input'
                ELSE ' before they started'
            END
        ) AS message,
        CASE
            WHEN worst.is_call
                THEN 'Make the library quicker to start, or keep its workers between runs.'
            ELSE 'Keep the prepared environment in the workers'' cache, or make it smaller.'
        END AS next_step
    FROM worst
    CROSS JOIN waiting
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    (SELECT next_step FROM evidence) AS next_step,
    'task_execution_details' AS report,
    (SELECT task_ids FROM waiting) AS task_ids
FROM finding_cost
WHERE run_id = :run_id AND finding = 'slow_startup' AND is_significant;
