-- ---
-- needs: [lib/replay/cores]
-- public: [core_use]
-- ---

-- One row per stretch in which these numbers hold. Empty where the logs do not say when workers
-- join, and with how many cores. Filter it by `run_id`.
--
-- Columns:
--   run_id: The run.
--   start_s: When it began.
--   duration_s: Its length.
--   cores: Of the workers that are connected.
--   busy: Held by attempts.
--   waiting: Wanted by first tries that are submitted, have all their parents done, and will be
--     dispatched.
CREATE VIEW core_use AS
SELECT
    run_id,
    (each).*
FROM (SELECT
    run_id,
    core_uses(run_id) AS each
    FROM run) AS listed;
