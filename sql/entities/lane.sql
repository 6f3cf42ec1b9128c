-- ---
-- public: [lane]
-- ---

-- What each lane of a trace did, and the messages between lanes.

-- One row per timeline. In a trace each worker is one. In Spark each core of an executor is, and so
-- is the `scheduler`.
--
-- Columns:
--   run_id: The run.
--   lane_id: Its id in `ident`, which for a worker is its `worker_id`.
--   name: The worker's name, or `EXECUTOR/CORE`.
--   worker: The name of the worker that it belongs to.
CREATE VIEW lane AS
SELECT
    run_id,
    id AS lane_id,
    value AS name,
    CASE name WHEN 'lane' THEN regexp_replace(value, '/\d+$', '') ELSE value END AS worker
FROM ident
WHERE name IN ('worker', 'lane');
