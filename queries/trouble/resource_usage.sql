-- ---
-- title: Resources requested and used
-- description: >
--   One row per attempt that was sent to a worker, in the order that they were queued. What was
--   not measured is null: TaskVine measures only with its monitor on.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   task: {description: The source's id or name for the task.}
--   try: {description: "Which attempt of it, from 1."}
--   category: {description: The task's category.}
--   requested_cores: {description: "What it asked for, or with no request, what it was given."}
--   used_cores: {description: Its CPU time over its running time.}
--   requested_memory_bytes: {unit: bytes, description: As for cores.}
--   used_memory_bytes: {unit: bytes, description: The most that was measured.}
--   memory_pct: {unit: percent, description: Used over requested.}
--   requested_disk_bytes: {unit: bytes, description: As for cores.}
--   used_disk_bytes: {unit: bytes, description: The most that was measured.}
--   cpu_s: {unit: seconds, description: "From its kickstart records, or else from the engine."}
--   execution_s: {unit: seconds, description: From its command's start to its end.}
--   outcome: {description: Of the attempt. Null while it is open.}
--   cause: {description: "What went wrong, such as a hold for going over a limit."}
-- chart: {type: scatter, x: task, y: [requested_memory_bytes, used_memory_bytes], flag: outcome}
-- ---
WITH recorded AS (
    SELECT
        task_id,
        try,
        elapsed(0, sum(cpu_s)) AS cpu_s,
        sum(duration_s) AS wall_s,
        max(memory_bytes) AS memory_bytes
    FROM step
    WHERE run_id = :run_id AND type = 'invocation'
    GROUP BY task_id, try
),

amount AS (
    SELECT
        attempt.run_id,
        attempt.task_id,
        attempt.try,
        attempt.ready_s,
        attempt.execution_s,
        attempt.outcome,
        coalesce((attempt.request -> 'cores')::double precision, attempt.cores) AS cores,
        coalesce((attempt.request -> 'memory_bytes')::bigint, attempt.memory_bytes) AS memory_bytes,
        coalesce((attempt.request -> 'disk_bytes')::bigint, attempt.disk_bytes) AS disk_bytes,
        coalesce(recorded.cpu_s, (attempt.usage -> 'cpu_s')::double precision) AS cpu_s,
        coalesce(
            recorded.wall_s, (attempt.usage -> 'wall_s')::double precision, attempt.execution_s
        ) AS wall_s,
        greatest(recorded.memory_bytes, (attempt.usage -> 'memory_bytes')::bigint) AS used_memory,
        (attempt.usage -> 'disk_bytes')::bigint AS used_disk
    FROM attempt
    LEFT JOIN recorded USING (task_id, try)
    WHERE attempt.run_id = :run_id AND coalesce(attempt.dispatch_s, attempt.start_s) IS NOT NULL
)

SELECT
    task.name AS task,
    amount.try,
    task.category,
    amount.cores AS requested_cores,
    amount.cpu_s / nullif(amount.wall_s, 0) AS used_cores,
    amount.memory_bytes AS requested_memory_bytes,
    amount.used_memory AS used_memory_bytes,
    100 * amount.used_memory::double precision / nullif(amount.memory_bytes, 0) AS memory_pct,
    amount.disk_bytes AS requested_disk_bytes,
    amount.used_disk AS used_disk_bytes,
    amount.cpu_s,
    amount.execution_s,
    amount.outcome,
    coalesce(attempt_cause.cause, attempt_cause.reason) AS cause
FROM amount
INNER JOIN task USING (run_id, task_id)
LEFT JOIN attempt_cause USING (run_id, task_id, try)
WHERE task.run_id = :run_id AND task.role != 'library'
ORDER BY amount.ready_s, task.ordinal, amount.try;
