-- ---
-- title: Failures in sub-workflows
-- description: >
--   The tasks of sub-workflows that failed permanently. Their time is in the cost of the tasks that
--   ran those sub-workflows.
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH failure AS (
    SELECT DISTINCT ON (member_id, ordinal)
        sub_workflow,
        task,
        cause,
        at_s
    FROM family_failures(:run_id, TRUE)
    WHERE
        sub_workflow IS NOT NULL AND task_state = 'failed'
        AND EXISTS (SELECT FROM run WHERE parent_run_id = :run_id)
    ORDER BY member_id ASC, ordinal ASC, try DESC
)

SELECT
    'lost_work' AS cause,
    0 AS cost_s,
    TRUE AS comes_first,
    sentence(
        'in ', names_text(array_agg(DISTINCT sub_workflow), 'sub-workflow'), ', ',
        names_text(array_agg(task ORDER BY at_s), 'task'), ' failed for good',
        '; the first cause was ' || left((array_agg(cause ORDER BY at_s))[1], 200)
    ) AS message,
    'Read their exit codes and standard error.' AS next_step,
    'failures' AS report
FROM failure
HAVING count(*) > 0;
