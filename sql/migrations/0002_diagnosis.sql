-- The critical path is walked from child to parent.
DROP INDEX edge_run_id_idx;
CREATE INDEX ON edge (run_id, child_id);

ALTER TABLE warehouse ADD COLUMN code text NOT NULL DEFAULT '0';
COMMENT ON COLUMN warehouse.code IS
'The version and build of runsilo that last defined the views and functions.';
