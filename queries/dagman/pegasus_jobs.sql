-- ---
-- title: The jobs table of pegasus-statistics
-- description: One row per attempt, by workflow and in the order of submission.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   sub_workflows: {type: boolean, default: true, description: Include its sub-workflows.}
-- columns:
--   workflow: {description: "Pegasus's label for the workflow, if it has one."}
--   job: {description: The node's name.}
--   try: {description: "Which attempt of it, from 1."}
--   site: {description: Where Pegasus sent it.}
--   kickstart_s: {unit: seconds, description: "Sum of its programs' times, or else runtime_s."}
--   multiplier: {description: Its cores as Pegasus counts them.}
--   kickstart_mult_s: {unit: seconds, description: The product of those two.}
--   cpu_s: {unit: seconds, description: User and system time of its programs.}
--   post_s: {unit: seconds, description: Of its POST script.}
--   condor_queue_s: {unit: seconds, description: From submission to a grid or to execution.}
--   resource_s: {unit: seconds, description: From submission to a grid until execution.}
--   runtime_s: {unit: seconds, description: From its last start to its end or removal.}
--   seqexec_s: {unit: seconds, description: Of a clustered job as a whole.}
--   seqexec_delay_s: {unit: seconds, description: That minus kickstart_s.}
--   exit_code: {description: "The worst of its programs', and -1 if it was removed."}
--   hostname: {description: As its kickstart records give it.}
-- chart: {type: table}
-- ---
WITH program AS (
    SELECT
        run_id,
        task_id,
        try,
        sum(duration_s) AS kickstart_s,
        sum(cpu_s) AS cpu_s,
        coalesce(max(exit_code) FILTER (WHERE exit_code > 0), min(exit_code)) AS exit_code,
        max(host) AS hostname
    FROM invocations_of(run_family(:run_id, :sub_workflows))
    GROUP BY run_id, task_id, try
),

other AS (
    SELECT
        run_id,
        task_id,
        try,
        max(duration_s) FILTER (WHERE type = 'cluster') AS seqexec_s,
        min(start_s) FILTER (WHERE type = 'cut_off') AS first_start_s
    FROM steps_of(run_family(:run_id, :sub_workflows))
    GROUP BY run_id, task_id, try
),

node AS (
    SELECT
        run_id,
        task_id,
        name,
        ordinal,
        coalesce((attrs -> 'multiplier')::integer, 1) AS multiplier
    FROM task
    WHERE run_id = any(run_family(:run_id, :sub_workflows))
)

SELECT
    run.info ->> 'label' AS workflow,
    node.name AS job,
    attempt.try,
    attempt.attrs ->> 'site' AS site,
    elapsed(0, program.kickstart_s) AS kickstart_s,
    node.multiplier,
    elapsed(0, program.kickstart_s * node.multiplier) AS kickstart_mult_s,
    elapsed(0, program.cpu_s) AS cpu_s,
    elapsed(greatest(attempt.reported_s, attempt.end_s), attempt.collected_s) AS post_s,
    elapsed(attempt.ready_s, attempt.dispatch_s) AS condor_queue_s,
    CASE
        WHEN attempt.attrs ? 'is_on_grid'
            THEN elapsed(attempt.dispatch_s, least(attempt.start_s, other.first_start_s))
    END AS resource_s,
    elapsed(attempt.start_s, coalesce(attempt.end_s, attempt.abort_s)) AS runtime_s,
    other.seqexec_s,
    elapsed(program.kickstart_s, other.seqexec_s) AS seqexec_delay_s,
    program.exit_code,
    program.hostname
FROM attempt
INNER JOIN run USING (run_id)
INNER JOIN node USING (run_id, task_id)
LEFT JOIN program USING (run_id, task_id, try)
LEFT JOIN other USING (run_id, task_id, try)
WHERE attempt.run_id = any(run_family(:run_id, :sub_workflows))
ORDER BY
    attempt.run_id != :run_id,
    run.origin_ns,
    attempt.run_id,
    least(attempt.prepare_s, attempt.ready_s, attempt.start_s),
    attempt.attrs -> 'job_id',
    node.ordinal,
    attempt.try;
