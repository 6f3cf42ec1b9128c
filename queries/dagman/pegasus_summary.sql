-- ---
-- title: The summary of pegasus-statistics
-- description: >
--   One row. A job is a DAG node, and a task is a step of the user's workflow, of which a job may
--   hold several or none. Each counts by its last attempt.
-- caption: >
--   A job is a DAG node, and a task is a step of the user's workflow. Each counts by its last
--   attempt.
-- needs: [task]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   sub_workflows: {type: boolean, default: true, description: Include its sub-workflows.}
-- columns:
--   wall_s: {unit: seconds, description: "Sum of DAGMan's runs. Null while one has not ended."}
--   job_wall_s: {unit: seconds, description: All attempts' kickstart time times the multiplier.}
--   submit_side_wall_s: {unit: seconds, description: The same from HTCondor's times.}
--   badput_s: {unit: seconds, description: The part of job_wall_s in programs that failed.}
--   submit_side_badput_s: {unit: seconds, description: The part of the other in failed attempts.}
--   tasks: {description: All tasks.}
--   tasks_succeeded: {description: Those that exited with 0.}
--   tasks_failed: {description: "Those that did not, even if their job succeeded."}
--   tasks_incomplete: {description: The rest.}
--   task_retries: {description: Further runs of tasks. A cluster's retry runs its tasks again.}
--   jobs: {description: "All jobs, apart from those that run a sub-workflow."}
--   jobs_succeeded: {description: Those that succeeded.}
--   jobs_failed: {description: Those that failed.}
--   jobs_incomplete: {description: The rest.}
--   job_retries: {description: Further attempts of jobs.}
--   sub_workflows: {description: Jobs that run a sub-workflow.}
--   sub_workflows_succeeded: {description: Those that succeeded.}
--   sub_workflows_failed: {description: Those that failed.}
--   sub_workflows_incomplete: {description: The rest.}
--   sub_workflow_retries: {description: Further attempts of those.}
--   workflow_retries: {description: "Further starts of DAGMan, such as rescue runs."}
-- chart: {type: figures}
-- ---
WITH node AS (
    SELECT
        run_id,
        task_id,
        state,
        tries,
        (attrs -> 'subtasks')::integer AS subtasks,
        coalesce((attrs -> 'multiplier')::integer, 1) AS multiplier,
        coalesce(attrs ->> 'type' IN ('dax', 'dag'), FALSE) AS is_workflow
    FROM task
    WHERE run_id = any(run_family(:run_id, :sub_workflows))
),

program AS (
    SELECT
        invocation.run_id,
        invocation.task_id,
        invocation.subtask,
        invocation.exit_code,
        invocation.duration_s * invocation.multiplier AS wall_s,
        invocation.try = node.tries AS is_last,
        node.subtasks IS NULL AS is_unplanned
    FROM invocations_of(run_family(:run_id, :sub_workflows)) AS invocation
    INNER JOIN node USING (run_id, task_id)
    WHERE NOT invocation.is_workflow
),

programs AS (
    SELECT
        sum(wall_s) AS wall_s,
        sum(CASE WHEN exit_code != 0 THEN wall_s ELSE 0 END) AS badput_s,
        count(subtask) FILTER (WHERE is_last AND exit_code = 0) AS succeeded,
        count(subtask) FILTER (WHERE is_last AND exit_code != 0) AS failed,
        count(subtask) - count(DISTINCT run_id || ' ' || subtask) AS retries,
        count(DISTINCT run_id || ' ' || subtask) FILTER (WHERE is_unplanned) AS unplanned
    FROM program
),

ran AS (
    SELECT
        attempt.outcome,
        (coalesce(attempt.end_s, attempt.abort_s) - attempt.start_s) * node.multiplier AS wall_s
    FROM attempt
    INNER JOIN node USING (run_id, task_id)
    WHERE attempt.run_id = any(run_family(:run_id, :sub_workflows)) AND NOT node.is_workflow
),

submit_side AS (
    SELECT
        sum(wall_s) AS wall_s,
        sum(CASE WHEN outcome = 'failed' THEN wall_s ELSE 0 END) AS badput_s
    FROM ran
),

nodes AS (
    SELECT
        coalesce(sum(subtasks) FILTER (WHERE NOT is_workflow), 0) AS tasks,
        count(*) FILTER (WHERE NOT is_workflow) AS jobs,
        count(*) FILTER (WHERE NOT is_workflow AND state = 'succeeded') AS jobs_succeeded,
        count(*) FILTER (WHERE NOT is_workflow AND state = 'failed') AS jobs_failed,
        coalesce(sum(tries - 1) FILTER (WHERE NOT is_workflow AND tries > 0), 0) AS job_retries,
        count(*) FILTER (WHERE is_workflow) AS subs,
        count(*) FILTER (WHERE is_workflow AND state = 'succeeded') AS subs_succeeded,
        count(*) FILTER (WHERE is_workflow AND state = 'failed') AS subs_failed,
        coalesce(sum(tries - 1) FILTER (WHERE is_workflow AND tries > 0), 0) AS sub_retries
    FROM node
),

engine AS (
    SELECT
        sum(coalesce(stop_s - start_s, 'infinity')) FILTER (WHERE run_id = :run_id) AS wall_s,
        count(*) FILTER (WHERE session > 1) AS retries
    FROM session
    WHERE run_id = any(run_family(:run_id, :sub_workflows))
)

SELECT
    elapsed(0, nullif(engine.wall_s, 'infinity')) AS wall_s,
    elapsed(0, programs.wall_s) AS job_wall_s,
    elapsed(0, submit_side.wall_s) AS submit_side_wall_s,
    elapsed(0, programs.badput_s) AS badput_s,
    elapsed(0, submit_side.badput_s) AS submit_side_badput_s,
    nodes.tasks + programs.unplanned AS tasks,
    programs.succeeded AS tasks_succeeded,
    programs.failed AS tasks_failed,
    nodes.tasks + programs.unplanned - programs.succeeded - programs.failed AS tasks_incomplete,
    programs.retries AS task_retries,
    nodes.jobs,
    nodes.jobs_succeeded,
    nodes.jobs_failed,
    nodes.jobs - nodes.jobs_succeeded - nodes.jobs_failed AS jobs_incomplete,
    nodes.job_retries,
    nodes.subs AS sub_workflows,
    nodes.subs_succeeded AS sub_workflows_succeeded,
    nodes.subs_failed AS sub_workflows_failed,
    nodes.subs - nodes.subs_succeeded - nodes.subs_failed AS sub_workflows_incomplete,
    nodes.sub_retries AS sub_workflow_retries,
    engine.retries AS workflow_retries
FROM engine
CROSS JOIN programs
CROSS JOIN submit_side
CROSS JOIN nodes;
