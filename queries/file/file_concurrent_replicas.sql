-- ---
-- title: Most copies of each file at one time
-- description: One row per file that was ever on a worker, in order of first arrival.
-- needs: [replica_change]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   file: {description: The engine's name for the file.}
--   producer: {link: task, description: The task that first made it. Null for an input.}
--   max_replicas: {description: The most workers that held it whole at once.}
-- chart: {type: scatter, x: file, y: max_replicas}
-- ---
WITH held AS (
    SELECT
        file_id,
        time_s,
        -- Of changes at one instant, arrivals count first, so that the briefest copy is seen.
        sum(delta) OVER (PARTITION BY file_id ORDER BY time_s ASC, delta DESC) AS replicas
    FROM replica_change
    WHERE run_id = :run_id
),

peak AS (
    SELECT
        file_id,
        min(time_s) AS first_s,
        max(replicas) AS max_replicas
    FROM held
    GROUP BY file_id
)

SELECT
    file.name AS file,
    task.name AS producer,
    peak.max_replicas
FROM peak
INNER JOIN file ON file.run_id = :run_id AND peak.file_id = file.file_id
LEFT JOIN task ON task.run_id = :run_id AND file.producer_id = task.task_id
ORDER BY peak.first_s, file.name;
