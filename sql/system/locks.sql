CREATE OR REPLACE FUNCTION run_lock_key(owner text, uid text) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN hashtextextended('runsilo run ' || owner || ' ' || uid, 0);
COMMENT ON FUNCTION run_lock_key IS 'Internal to lock_run.';

CREATE OR REPLACE FUNCTION lock_run(owner text, uid text) RETURNS void
LANGUAGE sql
AS $$
    SELECT pg_advisory_xact_lock(public.run_lock_key(owner, uid))
$$;
COMMENT ON FUNCTION lock_run IS
'Waits for the lock that load, rm and rebuild take on a run, and holds it to the transaction''s '
'end.';
