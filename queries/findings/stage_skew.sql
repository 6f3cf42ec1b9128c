-- ---
-- title: Skew
-- description: >
--   Tasks that ran over twice their category's median and read over twice its bytes or records. The
--   cost is the saving if their extra work had been spread over the category.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH slow AS (
    SELECT * FROM outlying_attempt WHERE finding = 'stage_skew'
),

worst AS (
    SELECT * FROM slow ORDER BY excess_s DESC, task_id ASC LIMIT 1
),

evidence AS (
    SELECT sentence(
            'in ' || short_text(nullif(category, '')) || ', ',
            'task ' || short_text(task) || ' ran for ' || time_text(execution_s), ' on ' || host,
            ', where the median of ' || count_text(peers, 'task') || ' is ' || time_text(median_s),
            ', and read ' || round(ratio::numeric, 1) || ' times the usual ' || unit,
            '. Also skewed: ' || (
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
    'Spread the data evenly: salt the hot keys, partition by another, or split the input.'
    AS next_step,
    'task_execution_time' AS report,
    ARRAY(SELECT task_id FROM slow) AS task_ids
FROM finding_cost
WHERE run_id = :run_id AND finding = 'stage_skew' AND is_significant;
