-- ---
-- needs: [entities/replica_change]
-- public: [worker_storage]
-- ---

-- One row each time the contents of a worker's cache change.
--
-- Floats hold whole numbers exactly up to 8 PiB, and their running sum is much faster than
-- bigint's.
--
-- Columns:
--   run_id: The run.
--   worker_id: The worker.
--   time_s: When.
--   files: Files in the cache from then on.
--   stored_bytes: The sum of their sizes, where those are known.
CREATE VIEW worker_storage AS
SELECT
    run_id,
    worker_id,
    time_s,
    sum(sum(delta)::integer) OVER so_far AS files,
    coalesce(sum(sum((delta * size_bytes)::double precision)) OVER so_far, 0)::bigint
    AS stored_bytes
FROM replica_change
GROUP BY run_id, worker_id, time_s
WINDOW so_far AS (PARTITION BY run_id, worker_id ORDER BY time_s ROWS UNBOUNDED PRECEDING);
