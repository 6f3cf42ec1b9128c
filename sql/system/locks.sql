-- ---
-- public: [lock_run]
-- ---

-- Internal to lock_run.
CREATE FUNCTION run_lock_key(owner text, uid text) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN hashtextextended('runsilo run ' || owner || ' ' || uid, 0);

-- Waits for the lock that load, rm and rebuild take on a run, and holds it to the transaction's
-- end.
CREATE FUNCTION lock_run(owner text, uid text) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    SELECT pg_advisory_xact_lock(run_lock_key(owner, uid));
END;
