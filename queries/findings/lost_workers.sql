-- ---
-- title: Lost workers
-- description: The attempts that went with a worker, and the recovery of the files that it held.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH gone AS (
    SELECT
        CASE count(*) WHEN 1 THEN 'the worker on ' ELSE count(*) || ' workers on ' END
        || names_text(array_agg(coalesce(host, name)))
        || CASE count(*) WHEN 1 THEN ' was lost at ' ELSE ' were lost, the first at ' END AS told,
        min(leave_s) AS first_s
    FROM worker
    WHERE run_id = :run_id AND leave_reason = 'lost'
)

SELECT
    greatest(sum(path_s), sum(share_s)) AS cost_s,
    sentence(
        coalesce(
            (SELECT told || time_text(first_s) FROM gone),
            'attempts were lost' || coalesce(' on ' || names_text(array_agg(host)), '')
        ),
        ': ',
        concat_ws(
            ' and ',
            count_text(nullif(count(*) FILTER (WHERE NOT is_recovery), 0), 'retry', 'retries'),
            count_text(nullif(count(*) FILTER (WHERE is_recovery), 0), 'recovery task')
        ),
        ' followed, and ' || time_text(sum(lost_s)) || ' of work was done twice'
    ) AS message,
    'Look for an eviction or a time limit there, and keep more replicas of files.' AS next_step,
    'task_execution_details' AS report
FROM setback
WHERE run_id = :run_id AND kind = 'lost_worker'
HAVING count(*) > 0;
