-- What each lane of a trace did, and the messages between lanes.

CREATE OR REPLACE VIEW lane AS
SELECT
    run_id,
    id AS lane_id,
    value AS name,
    CASE name WHEN 'lane' THEN regexp_replace(value, '/\d+$', '') ELSE value END AS worker
FROM ident
WHERE name IN ('worker', 'lane');
COMMENT ON VIEW lane IS
'One row per timeline. In a trace each worker is one. In Spark each core of an executor is, and so '
'is the `scheduler`.';
COMMENT ON COLUMN lane.run_id IS 'The run.';
COMMENT ON COLUMN lane.lane_id IS 'Its id in `ident`, which for a worker is its `worker_id`.';
COMMENT ON COLUMN lane.name IS 'The worker''s name, or `EXECUTOR/CORE`.';
COMMENT ON COLUMN lane.worker IS 'The name of the worker that it belongs to.';
