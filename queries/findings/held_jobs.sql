-- ---
-- title: Held jobs
-- description: >
--   Jobs that the batch system put on hold, with the reason for the costliest.
-- needs: [step]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH own AS MATERIALIZED (
    SELECT * FROM setback WHERE run_id = :run_id AND kind = 'hold'
),

evidence AS (
    SELECT sentence(
            names_text(array_agg(task), 'job'),
            CASE count(DISTINCT task) WHEN 1 THEN ' was' ELSE ' were' END,
            ' held, which lost ' || time_text(sum(lost_s)),
            CASE
                WHEN count(*) FILTER (WHERE is_final) = count(*) THEN ', and failed for good'
                WHEN bool_or(is_final) THEN ', and some failed for good'
            END,
            ': ' || (array_agg(cause ORDER BY lost_s DESC))[1]
        ) AS message
    FROM own
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    'Fix what the hold reason names: the standard error may say more.' AS next_step,
    'failures' AS report,
    ARRAY(SELECT task_id FROM own) AS task_ids,
    EXISTS(SELECT FROM own WHERE is_final) AS comes_first
FROM finding_cost
WHERE run_id = :run_id AND finding = 'held_jobs' AND EXISTS (SELECT FROM own);
