-- ---
-- title: Lost workers
-- description: >
--   The attempts that went with a worker, and the recovery of the files that it held.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH own AS MATERIALIZED (
    SELECT * FROM setback WHERE run_id = :run_id AND kind = 'lost_worker'
        -- An attempt that is lost as the log stops has cost nothing yet.
        AND (wait_s IS NOT NULL OR is_recovery OR is_final)
),

gone AS (
    SELECT
        CASE count(*) WHEN 1 THEN 'the worker on ' ELSE count(*) || ' workers on ' END
        || names_text(array_agg(coalesce(host, name)))
        || CASE count(*) WHEN 1 THEN ' was lost at ' ELSE ' were lost, the first at ' END AS told,
        min(leave_s) AS first_s
    FROM worker
    WHERE run_id = :run_id AND leave_reason = 'lost'
),

evidence AS (
    SELECT sentence(
            coalesce(
                (SELECT told || time_text(first_s) FROM gone),
                'attempts were lost' || coalesce(' on ' || names_text(array_agg(host)), '')
            ),
            ': ',
            concat_ws(
                ' and ',
                count_text(nullif(count(wait_s) FILTER (WHERE NOT is_recovery), 0), 'retry',
                    'retries'),
                count_text(nullif(count(*) FILTER (WHERE is_final), 0), 'permanent failure'),
                count_text(nullif(count(*) FILTER (WHERE is_recovery), 0), 'recovery task')
            ),
            ' followed, and ' || time_text(sum(lost_s)) || ' of work was lost'
        ) AS message
    FROM own
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    'Look for an eviction or a time limit there, and keep more replicas of files.' AS next_step,
    'task_execution_details' AS report,
    ARRAY(SELECT task_id FROM own) AS task_ids,
    EXISTS(SELECT FROM own WHERE is_final) AS comes_first
FROM finding_cost
WHERE run_id = :run_id AND finding = 'lost_workers' AND EXISTS (SELECT FROM own);
