-- ---
-- title: Most copies of each file at one time
-- description: One row per file that was ever on a worker, in order of first arrival.
-- caption: A file with one copy is lost with its worker. Many copies take disk and transfers.
-- needs: [replica_change]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   file: {description: The engine's name for the file.}
--   producer: {link: task, description: The task that first made it. Null for an input.}
--   max_replicas: {description: The most workers that held it whole at once.}
-- chart: {type: scatter, x: file, y: max_replicas}
-- ---
WITH copies AS (
    SELECT
        file_id,
        min(add_s) AS first_s,
        count(*) AS replicas,
        max(add_s) <= coalesce(min(drop_s), 'infinity') AS were_together
    FROM replica
    WHERE run_id = :run_id AND (SELECT NOT notes ? 'removals' FROM run WHERE run_id = :run_id)
    GROUP BY file_id
),

-- Only a file that lost a copy before its last one came needs its changes counted in order.
held AS (
    SELECT
        file_id,
        -- Of changes at one instant, arrivals count first, so that the briefest copy is seen.
        sum(change.delta) OVER (
            PARTITION BY file_id ORDER BY change.time_s ASC, change.delta DESC
        ) AS replicas
    FROM (
        SELECT
            file_id,
            unnest(ARRAY[replica.add_s, replica.drop_s]) AS time_s,
            unnest(ARRAY[1, -1]) AS delta
        FROM replica
        INNER JOIN copies USING (file_id)
        WHERE replica.run_id = :run_id AND NOT copies.were_together
    ) AS change
),

peak AS (
    SELECT
        file_id,
        max(replicas) AS replicas
    FROM held
    GROUP BY file_id
)

SELECT
    file.name AS file,
    task.name AS producer,
    coalesce(peak.replicas, copies.replicas) AS max_replicas
FROM copies
LEFT JOIN peak ON copies.file_id = peak.file_id
INNER JOIN file ON file.run_id = :run_id AND copies.file_id = file.file_id
LEFT JOIN task ON task.run_id = :run_id AND file.producer_id = task.task_id
ORDER BY copies.first_s, file.name;
