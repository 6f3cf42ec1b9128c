-- ---
-- title: Spark's stages
-- description: >
--   One row each time a stage was submitted, and one for each stage that never was. Sums are over
--   all attempts that report the figure. Scheduler delay and skew are of those that succeeded.
-- caption: A skew far above 1 means that a few tasks kept their stage waiting.
-- needs: [job]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   stage: {description: Spark's number for it.}
--   try: {description: "Which submission of it, from 1."}
--   outcome: {description: "succeeded, failed, unfinished, or skipped if it was never submitted."}
--   start_s: {unit: seconds, description: When it was submitted.}
--   duration_s: {unit: seconds, description: From then until it completed.}
--   tasks: {description: How many it was to run.}
--   succeeded: {description: Attempts that succeeded.}
--   failed: {description: Attempts that failed or were lost.}
--   killed: {description: "Attempts that were killed, as a losing speculative copy is."}
--   run_s: {title: Executor run time, unit: seconds, description: Executor run time.}
--   scheduler_delay_s: {unit: seconds, description: Time that the executors do not account for.}
--   gc_s: {unit: seconds, description: "Garbage collection, which is part of the run time."}
--   skew: {description: The longest run time over the median.}
--   median_run_s: {title: Median executor run time, unit: seconds, description: That median.}
--   max_run_s: {title: Longest executor run time, unit: seconds, description: That longest time.}
--   shuffle_read_bytes: {unit: bytes, description: Local and remote.}
--   shuffle_write_bytes: {unit: bytes, description: Written for later stages.}
--   fetch_wait_s: {unit: seconds, description: "Waiting for shuffle input, part of the run time."}
--   shuffle_write_s: {unit: seconds, description: "Writing shuffle output, part of it too."}
--   input_bytes: {unit: bytes, description: Read from storage.}
--   spilled_bytes: {unit: bytes, description: Spilled to disk.}
--   peak_heap_bytes: {unit: bytes, description: The largest JVM heap that was sampled.}
--   parents: {description: The stages that it reads.}
--   title: {description: Where the program asked for it.}
--   median_task_s:
--     title: Median task time
--     unit: seconds
--     description: From launch to its result, with the scheduler delay. Findings go by this one.
-- chart: {type: table}
-- ---
WITH tried AS (
    SELECT
        task.stage_id,
        coalesce((attempt.attrs -> 'stage_try')::integer, 1) AS try,
        attempt.outcome,
        attempt.usage,
        attempt.execution_s,
        (attempt.usage -> 'run_s')::numeric AS run_s,
        scheduler_delay_ns(attempt) AS delay_ns -- noqa: L027
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    WHERE attempt.run_id = :run_id AND task.stage_id IS NOT NULL
),

summed AS (
    SELECT
        stage_id,
        try,
        count(*) FILTER (WHERE outcome = 'succeeded') AS succeeded,
        count(*) FILTER (WHERE is_failure(outcome)) AS failed,
        count(*) FILTER (WHERE outcome = 'cancelled') AS killed,
        sum(run_s)::double precision AS run_s,
        seconds((sum(delay_ns) FILTER (WHERE outcome = 'succeeded'))::bigint) AS scheduler_delay_s,
        sum((usage -> 'gc_s')::numeric)::double precision AS gc_s,
        percentile_cont(0.5) WITHIN GROUP (
            ORDER BY CASE WHEN outcome = 'succeeded' THEN run_s END
        ) AS median_run_s,
        percentile_cont(0.5) WITHIN GROUP (
            ORDER BY CASE WHEN outcome = 'succeeded' THEN execution_s END
        ) AS median_task_s,
        max(run_s) FILTER (WHERE outcome = 'succeeded')::double precision AS max_run_s,
        sum(
            (usage -> 'shuffle_remote_bytes')::bigint
            + coalesce((usage -> 'shuffle_local_bytes')::bigint, 0)
        ) AS shuffle_read_bytes,
        sum((usage -> 'shuffle_write_bytes')::bigint) AS shuffle_write_bytes,
        sum((usage -> 'fetch_wait_s')::numeric)::double precision AS fetch_wait_s,
        sum((usage -> 'shuffle_write_s')::numeric)::double precision AS shuffle_write_s,
        sum((usage -> 'input_bytes')::bigint) AS input_bytes,
        sum((usage -> 'disk_spilled_bytes')::bigint) AS spilled_bytes
    FROM tried
    GROUP BY stage_id, try
),

inputs AS (
    SELECT
        stage_edge.child_id AS stage_id,
        string_agg(ident.value, ' ' ORDER BY length(ident.value), ident.value) AS parents
    FROM stage_edge
    INNER JOIN ident ON stage_edge.run_id = ident.run_id AND stage_edge.parent_id = ident.id
    WHERE stage_edge.run_id = :run_id
    GROUP BY stage_edge.child_id
)

SELECT
    stage.name AS stage,
    stage_run.try,
    CASE
        WHEN stage_run.try IS NULL THEN 'skipped' ELSE coalesce(stage_run.outcome, 'unfinished')
    END AS outcome,
    stage_run.start_s,
    stage_run.duration_s,
    coalesce(stage_run.planned_tasks, stage.planned_tasks) AS tasks,
    coalesce(summed.succeeded, 0) AS succeeded,
    coalesce(summed.failed, 0) AS failed,
    coalesce(summed.killed, 0) AS killed,
    summed.run_s,
    summed.scheduler_delay_s,
    summed.gc_s,
    round(1e6 * summed.max_run_s / nullif(summed.median_run_s, 0)) / 1e6 AS skew,
    elapsed(0, summed.median_run_s) AS median_run_s,
    summed.max_run_s,
    summed.shuffle_read_bytes,
    summed.shuffle_write_bytes,
    summed.fetch_wait_s,
    summed.shuffle_write_s,
    summed.input_bytes,
    summed.spilled_bytes,
    stage_run.peak_heap_bytes,
    inputs.parents,
    stage.title,
    elapsed(0, summed.median_task_s) AS median_task_s
FROM stage
LEFT JOIN stage_run ON stage_run.run_id = :run_id AND stage.stage_id = stage_run.stage_id
LEFT JOIN summed ON stage.stage_id = summed.stage_id AND stage_run.try = summed.try
LEFT JOIN inputs ON stage.stage_id = inputs.stage_id
WHERE stage.run_id = :run_id
ORDER BY stage.ordinal, stage_run.try;
