-- ---
-- title: The breakdown by transformation of pegasus-statistics
-- description: >
--   One row per transformation and result. Scripts count as dagman::pre and dagman::post, and
--   times include the multiplier.
-- caption: The total time in each transformation, with scripts as dagman::pre and dagman::post.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   sub_workflows: {type: boolean, default: true, description: Include its sub-workflows.}
--   by_result:
--     type: boolean
--     default: true
--     description: Keep failures apart, as Pegasus 5 does and Pegasus 4 does not.
-- columns:
--   transformation: {description: The program's logical name.}
--   type: {description: "successful or failed. Null unless by_result is true."}
--   count: {description: How often it ran.}
--   succeeded: {description: The times that it exited with 0.}
--   failed: {description: The others.}
--   min_s: {unit: seconds, description: Its shortest run.}
--   max_s: {unit: seconds, description: Its longest.}
--   mean_s: {unit: seconds, description: Their mean.}
--   total_s: {unit: seconds, description: Their sum.}
--   min_memory_bytes: {unit: bytes, description: The least of its runs' largest resident sizes.}
--   max_memory_bytes: {unit: bytes, description: The greatest.}
--   mean_memory_bytes: {unit: bytes, description: Their mean.}
--   min_cpu_pct: {unit: percent, description: The least of its runs' CPU time over their length.}
--   max_cpu_pct: {unit: percent, description: The greatest.}
--   mean_cpu_pct: {unit: percent, description: Their mean.}
-- chart: {type: bar, x: transformation, y: total_s, series: type}
-- ---
WITH ran AS (
    SELECT
        program,
        coalesce(exit_code != 0, FALSE) AS has_failed,
        duration_s * multiplier AS wall_s,
        memory_bytes,
        100 * cpu_s / nullif(duration_s, 0) AS cpu_pct
    FROM invocations_of(run_family(:run_id, :sub_workflows))

    UNION ALL

    SELECT
        script.program,
        script.has_failed,
        script.duration_s * coalesce((task.attrs -> 'multiplier')::integer, 1) AS wall_s,
        NULL AS memory_bytes,
        NULL AS cpu_pct
    FROM steps_of(run_family(:run_id, :sub_workflows)) AS script
    INNER JOIN task USING (run_id, task_id)
    WHERE
        task.run_id = any(run_family(:run_id, :sub_workflows))
        AND script.type IN ('pre_script', 'post_script')
        AND (script.has_failed OR script.exit_code IS NOT NULL)
)

SELECT
    program AS transformation,
    CASE WHEN NOT :by_result THEN NULL WHEN has_failed THEN 'failed' ELSE 'successful' END AS type,
    count(*) AS count,
    count(*) FILTER (WHERE NOT has_failed) AS succeeded,
    count(*) FILTER (WHERE has_failed) AS failed,
    elapsed(0, min(wall_s)) AS min_s,
    elapsed(0, max(wall_s)) AS max_s,
    elapsed(0, avg(wall_s)) AS mean_s,
    elapsed(0, sum(wall_s)) AS total_s,
    min(memory_bytes) AS min_memory_bytes,
    max(memory_bytes) AS max_memory_bytes,
    avg(memory_bytes)::double precision AS mean_memory_bytes,
    min(cpu_pct) AS min_cpu_pct,
    max(cpu_pct) AS max_cpu_pct,
    avg(cpu_pct::numeric)::double precision AS mean_cpu_pct
FROM ran
GROUP BY transformation, type
ORDER BY program COLLATE "C", type;
