-- ---
-- needs: [entities/replica_change]
-- ---
-- Floats hold whole numbers exactly up to 8 PiB, and their running sum is much faster than
-- bigint's.
CREATE OR REPLACE VIEW worker_storage AS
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
COMMENT ON VIEW worker_storage IS 'One row each time the contents of a worker''s cache change.';
COMMENT ON COLUMN worker_storage.run_id IS 'The run.';
COMMENT ON COLUMN worker_storage.worker_id IS 'The worker.';
COMMENT ON COLUMN worker_storage.time_s IS 'When.';
COMMENT ON COLUMN worker_storage.files IS 'Files in the cache from then on.';
COMMENT ON COLUMN worker_storage.stored_bytes IS 'The sum of their sizes, where those are known.';
