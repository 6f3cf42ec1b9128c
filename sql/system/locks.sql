-- ---
-- public: [lock_run]
-- ---

-- The key of the advisory lock on a run.
--
-- Arguments:
--   owner: The run's `owner`.
--   uid: The run's `uid`.
CREATE FUNCTION run_lock_key(owner text, uid text) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN hashtextextended('runsilo run ' || owner || ' ' || uid, 0);

-- Waits for the lock that `load`, `rm` and `db rebuild` take on a run, and holds it until the
-- transaction ends.
--
-- Example: SELECT lock_run(owner, uid) FROM run WHERE run_id = 1
--
-- Arguments:
--   owner: The run's `owner`.
--   uid: The run's `uid`.
CREATE FUNCTION lock_run(owner text, uid text) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    SELECT pg_advisory_xact_lock(run_lock_key(owner, uid));
END;
