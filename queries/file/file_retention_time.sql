-- ---
-- title: How long each file was kept on workers
-- description: One row per file that was ever on a worker, in order of first arrival.
-- caption: From a file's first arrival on a worker to its last removal.
-- needs: [replica_change]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   file: {description: The engine's name for the file.}
--   producer: {link: task, description: The task that first made it. Null for an input.}
--   retention_s:
--     unit: seconds
--     description: >
--       From its first arrival on any worker to its last removal, or to the end of the log. A time
--       in which it was lost and not yet made again is included.
--   is_kept: {description: Whether a copy is still there where the log ends.}
-- chart: {type: scatter, x: file, y: retention_s}
-- ---
WITH kept AS MATERIALIZED (
    SELECT
        file_id,
        min(add_s) AS first_s,
        max(drop_s) AS last_s,
        bool_or(drop_s IS NULL) AS is_kept
    FROM replica
    WHERE run_id = :run_id AND (SELECT NOT notes ? 'removals' FROM run WHERE run_id = :run_id)
    GROUP BY file_id
)

SELECT
    file.name AS file,
    task.name AS producer,
    elapsed(
        kept.first_s,
        CASE WHEN kept.is_kept THEN (SELECT makespan_of(:run_id)) ELSE kept.last_s END
    ) AS retention_s,
    kept.is_kept
FROM kept
INNER JOIN file ON file.run_id = :run_id AND kept.file_id = file.file_id
LEFT JOIN task ON task.run_id = :run_id AND file.producer_id = task.task_id
ORDER BY kept.first_s, file.name;
