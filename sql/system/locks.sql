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

-- The key of the advisory lock that a run's followers and collectors share while they live.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION follower_lock_key(of_run integer) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN hashtextextended('runsilo follower ' || of_run::text, 0);

-- The keys of the advisory locks that are held in this database.
CREATE FUNCTION held_locks() RETURNS bigint[]
LANGUAGE sql STABLE
RETURN array(
    SELECT classid::bigint << 32 | objid::bigint FROM pg_locks
    WHERE
        locktype = 'advisory' AND objsubid = 1 AND granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
);
