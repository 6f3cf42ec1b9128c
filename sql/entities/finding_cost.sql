-- ---
-- needs: [lib/replay/costs, lib/replay/model]
-- public: [finding_cost]
-- ---

-- One row per run and per finding that a replay or the critical path puts a cost on, reported or
-- not. Filter it by `run_id`: each run is replayed several times.
--
-- Columns:
--   run_id: The run.
--   finding: The finding's name, or `together` for all the significant ones.
--   cause: Its `cause`, as in `explain`.
--   cost_s: The makespan that removing its cause would save.
--   is_significant: Whether it costs enough to be reported.
CREATE VIEW finding_cost AS
SELECT
    run_id,
    (each).*
FROM (
    SELECT
        run_id,
        finding_costs(run_id, model_of(run_id)) AS each
    FROM run
) AS listed;
