-- ---
-- title: Failed transfers
-- description: Attempts that were given up because an input did not reach their worker.
-- needs: [transfer]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
SELECT
    greatest(sum(path_s), sum(share_s)) AS cost_s,
    sentence(
        'a failed copy of an input',
        ' to ' || names_text(array_agg(host)),
        coalesce(
            ' held ' || names_text(array_agg(task), 'task') || ' back for '
            || time_text(max(wait_s + lost_s)),
            ' ended ' || names_text(array_agg(task), 'task')
        ),
        ': ' || replace(
            (array_agg(cause ORDER BY path_s DESC, task ASC))[1], 'an input did not arrive: ', ''
        )
    ) AS message,
    'Check that the source had the file, and that workers can reach one another.' AS next_step,
    'failures' AS report
FROM setback
WHERE run_id = :run_id AND kind = 'transfer'
HAVING bool_or(is_final) OR greatest(sum(path_s), sum(share_s)) > 0.02 * makespan_of(:run_id);
