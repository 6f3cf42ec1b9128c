-- ---
-- needs: [entities/attempt_stay, entities/step, lib/util/time]
-- public: [attempt_resource]
-- ---

-- One row per attempt that was sent to a worker. What was not measured is null.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   try: The attempt.
--   requested_cores: What it asked for, or with no request, what it was given.
--   used_cores: Its CPU time over its running time.
--   requested_memory_bytes: As for cores.
--   used_memory_bytes: The most that was measured.
--   requested_disk_bytes: As for cores.
--   used_disk_bytes: The most that was measured.
--   cpu_s: From its kickstart records, or else from the engine.
--   granted_cores: What it held. A function call counts as 1, and the library that serves it as 0.
--   granted_memory_bytes: What it held.
--   requested_gpus: As for cores, but 0 for none.
--   granted_gpus: What it held.
--   used_gpus: The most that was measured.
--   held_s: For how long it held those: from its dispatch until it left its worker.
CREATE VIEW attempt_resource AS
SELECT
    run_id,
    task_id,
    try,
    coalesce((request -> 'cores')::double precision, cores) AS requested_cores,
    coalesce(
        coalesce(recorded.cpu_s, (usage -> 'cpu_s')::double precision) / nullif(
            coalesce(recorded.wall_s, (usage -> 'wall_s')::double precision, execution_s), 0
        ),
        (usage -> 'cpu_pct')::double precision / 100
    ) AS used_cores,
    coalesce((request -> 'memory_bytes')::bigint, attempt.memory_bytes) AS requested_memory_bytes,
    greatest(recorded.memory_bytes, (usage -> 'memory_bytes')::bigint) AS used_memory_bytes,
    coalesce((request -> 'disk_bytes')::bigint, disk_bytes) AS requested_disk_bytes,
    (usage -> 'disk_bytes')::bigint AS used_disk_bytes,
    coalesce(recorded.cpu_s, (usage -> 'cpu_s')::double precision) AS cpu_s,
    CASE
        WHEN library.task_id IS NOT NULL THEN 0
        ELSE held_cores(attempt)
    END AS granted_cores,
    attempt.memory_bytes AS granted_memory_bytes,
    coalesce((request -> 'gpus')::double precision, gpus, 0) AS requested_gpus,
    coalesce(gpus, 0) AS granted_gpus,
    (usage -> 'gpus')::double precision AS used_gpus,
    coalesce(elapsed(arrived_s(attempt), left_s(attempt)), execution_s) AS held_s
FROM attempt
LEFT JOIN (
    SELECT
        run_id,
        task_id,
        try,
        elapsed(0, sum(cpu_s)) AS cpu_s,
        elapsed(0, sum(duration_s)) AS wall_s,
        max(memory_bytes) AS memory_bytes
    FROM step
    WHERE type = 'invocation'
    GROUP BY run_id, task_id, try
) AS recorded USING (run_id, task_id, try)
LEFT JOIN (
    SELECT
        run_id,
        task_id
    FROM task WHERE role != 'user' AND role = 'library'
) AS library USING (run_id, task_id)
WHERE coalesce(dispatch_s, start_s, execution_s) IS NOT NULL;
