-- ---
-- title: Stragglers
-- description: >
--   The few tasks of a category that ran over twice its median, with no more input than the others
--   and on no slow host. The cost is the saving if they had taken the median.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH slow AS (
    SELECT * FROM outlying_attempt WHERE finding = 'stragglers'
),

worst AS (
    SELECT * FROM slow ORDER BY excess_s DESC, task_id ASC LIMIT 1
),

evidence AS (
    SELECT sentence(
            'task ' || short_text(task) || ' is the slow branch: it ran for ',
            time_text(execution_s), ' on ' || host,
            ', where the median of the ' || count_text(peers, 'task'),
            ' in ' || short_text(nullif(category, '')), ' is ' || time_text(median_s),
            '. Also slow: ' || (
                SELECT names_text(array_agg(slow.task), 'task')
                FROM slow
                WHERE slow.task_id != worst.task_id
            )
        ) AS message
    FROM worst
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    'Compare its inputs with those of the others, and split it or start it first.' AS next_step,
    'task_execution_time' AS report,
    ARRAY(SELECT task_id FROM slow) AS task_ids
FROM finding_cost
WHERE run_id = :run_id AND finding = 'stragglers' AND is_significant;
