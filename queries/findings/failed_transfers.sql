-- ---
-- title: Failed transfers
-- description: >
--   Attempts that were given up because an input did not reach their worker.
-- needs: [transfer]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH own AS MATERIALIZED (
    SELECT * FROM setback WHERE run_id = :run_id AND kind = 'transfer'
),

evidence AS (
    SELECT sentence(
            'a failed copy of an input',
            ' to ' || names_text(array_agg(host)),
            coalesce(
                ' held ' || names_text(array_agg(task), 'task') || ' back for '
                || time_text(max(wait_s + lost_s)),
                ' ended ' || names_text(array_agg(task), 'task')
            ),
            ': ' || replace(
                (array_agg(cause ORDER BY path_s DESC, task ASC))[1], 'an input did not arrive: ',
                ''
            )
        ) AS message
    FROM own
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    'Check that the source had the file, and that workers can reach one another.' AS next_step,
    'failures' AS report,
    ARRAY(SELECT task_id FROM own) AS task_ids,
    EXISTS(SELECT FROM own WHERE is_final) AS comes_first
FROM finding_cost
WHERE run_id = :run_id AND finding = 'failed_transfers' AND (
    is_significant OR EXISTS (SELECT FROM own WHERE is_final)
);
