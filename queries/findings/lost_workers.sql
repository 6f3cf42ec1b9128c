-- ---
-- title: Lost workers
-- description: The attempts that went with a worker, and the recovery of the files that it held.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH gone AS (
    SELECT
        count(*) AS workers,
        names_text(array_agg(coalesce(host, name))) AS hosts,
        min(leave_s) AS first_s
    FROM worker
    WHERE run_id = :run_id AND leave_reason = 'lost'
)

SELECT
    greatest(sum(path_s), sum(share_s)) AS cost_s,
    sentence(
        coalesce(
            (
                SELECT
                    CASE workers
                        WHEN 1 THEN 'the worker on ' || hosts || ' was lost at '
                        ELSE workers || ' workers were lost, on ' || hosts || ', the first at '
                    END || time_text(first_s)
                FROM gone
            ),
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
