-- ---
-- title: What went wrong, where and why
-- description: >
--   One row per attempt that failed or was lost, in order of time. Also those that were held or
--   evicted, and those that the engine took for a success although a program in them failed.
-- caption: Attempts that failed, were lost, held or evicted, in order of time.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   sub_workflows: {type: boolean, default: true, description: Include its sub-workflows.}
-- columns:
--   task: {description: The source's id or name for the task.}
--   try: {description: "Which attempt of it, from 1."}
--   outcome: {description: Of the attempt. Null while it is open.}
--   host: {description: "Where it ran, or failing that, the site that it was sent to."}
--   reason: {description: "In a word, such as NONZERO_EXIT or HELD."}
--   exit_code: {description: Of its command.}
--   cause: {description: "In the logs' own words, such as a hold reason."}
--   at_s: {unit: seconds, description: When it went wrong.}
--   lost_s:
--     unit: seconds
--     description: >
--       From dispatch until it was given up, or if it was not, the time in holds, in executions
--       that were cut off and in programs that failed.
--   stderr_tail: {description: "The last 10 lines of its standard error, up to 2,000 bytes."}
--   stderr_path: {description: "The file that they are from, from the run's folder."}
--   task_state: {description: What became of the task in the end.}
--   blocks: {description: "Unfinished tasks that wait for the task, directly or not."}
--   category: {description: The task's category.}
--   sub_workflow: {description: "The run that the task is of, if that is a sub-workflow."}
--   sub_workflow_id: {link: run, description: The id of that run.}
-- chart: {type: table}
-- ---
SELECT
    task,
    try,
    outcome,
    host,
    reason,
    exit_code,
    cause,
    at_s,
    lost_s,
    stderr_tail,
    stderr_path,
    task_state,
    blocks,
    category,
    sub_workflow,
    nullif(member_id, :run_id) AS sub_workflow_id
FROM family_failures(:run_id, :sub_workflows)
ORDER BY at_s, member_id, ordinal, try;
