-- ---
-- title: What slowed a sub-workflow
-- description: The costliest cause inside each sub-workflow that the run waited for.
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
SELECT
    cause,
    cost_s,
    sentence(
        'the run waited for its sub-workflow ', short_text(sub_workflow), ', which lost ',
        time_text(cost_s), ' to ', replace(finding, '_', ' ')
    ) AS message,
    'Explain that run for the evidence.' AS next_step,
    'critical_path' AS report
FROM sub_workflow_causes(:run_id)
WHERE cost_s >= threshold('least_share') * makespan_of(:run_id);
