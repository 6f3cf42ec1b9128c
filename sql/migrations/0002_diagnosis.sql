-- The critical path is walked from child to parent.
DROP INDEX edge_run_id_idx;
CREATE INDEX ON edge (run_id, child_id);
