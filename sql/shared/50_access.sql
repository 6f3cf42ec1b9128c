-- Who may do what. Everyone who can connect reads everything. A loader may also insert, and
-- deletes only through erase_run(). The SECURITY DEFINER functions act as the warehouse's owner.

CREATE OR REPLACE FUNCTION run_tables() RETURNS TABLE (name text, is_derived boolean)
LANGUAGE sql IMMUTABLE
AS $$
    VALUES
    ('event', FALSE), ('ident', FALSE), ('load_problem', FALSE),
    ('task', TRUE), ('attempt', TRUE), ('worker', TRUE), ('edge', TRUE),
    ('file', TRUE), ('run_summary', TRUE)
$$;
COMMENT ON FUNCTION run_tables IS 'The tables besides `run` that hold rows of a run.';

CREATE OR REPLACE FUNCTION lock_run(owner text, uid text) RETURNS void
LANGUAGE sql
AS $$
    SELECT pg_advisory_xact_lock(hashtextextended('runsilo run ' || owner || ' ' || uid, 0))
$$;
COMMENT ON FUNCTION lock_run IS
'Waits for the lock that load, rm and rebuild take on a run, and holds it to the transaction''s '
'end.';

CREATE OR REPLACE FUNCTION erase_run(of_run integer, part text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    stored record;
    name text;
BEGIN
    IF part NOT IN ('entities', 'contents', 'all') THEN
        RAISE 'part must be entities, contents or all, not %', part;
    END IF;
    PERFORM public.lock_run(owner, uid) FROM public.run WHERE run_id = of_run;
    -- It may have been removed while this waited.
    SELECT run.owner, run.name INTO stored FROM public.run WHERE run_id = of_run;
    IF NOT FOUND THEN
        RETURN FALSE;
    END IF;
    IF stored.owner <> session_user
        AND NOT (SELECT rolsuper FROM pg_roles WHERE rolname = session_user) THEN
        RAISE insufficient_privilege
        USING MESSAGE = format('run %s belongs to %s', stored.name, stored.owner);
    END IF;
    FOR name IN SELECT t.name FROM public.run_tables() AS t WHERE is_derived OR part <> 'entities'
    LOOP
        EXECUTE format('DELETE FROM public.%I WHERE run_id = $1', name) USING of_run;
    END LOOP;
    IF part = 'all' THEN
        DELETE FROM public.run WHERE run_id = of_run;
        UPDATE public.run SET parent_run_id = NULL WHERE parent_run_id = of_run;
    END IF;
    RETURN TRUE;
END
$$;
COMMENT ON FUNCTION erase_run IS
'Locks one of your runs and deletes its `entities`, its `contents` (tuples too) or `all` of it. '
'False if there is no such run.';

CREATE OR REPLACE FUNCTION allow_loading(role_name name) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF NOT (
        has_database_privilege(session_user, current_database(), 'CREATE')
        OR has_schema_privilege(session_user, 'public', 'CREATE')
    ) THEN
        RAISE insufficient_privilege
        USING MESSAGE = format('%s may read this warehouse but not load into it', session_user),
        HINT = format(
            'ask %s to run: runsilo sql "select allow_loading(%L)"', current_user, role_name
        );
    END IF;
    -- Two GRANTs on one table at once fail with "tuple concurrently updated".
    PERFORM pg_advisory_xact_lock(hashtextextended('runsilo grants', 0));
    EXECUTE format(
        'GRANT INSERT ON public.run, %s TO %I',
        (SELECT string_agg(format('public.%I', name), ', ') FROM public.run_tables()),
        role_name
    );
    EXECUTE format('GRANT UPDATE ON public.run TO %I', role_name);
    EXECUTE format('GRANT USAGE ON SEQUENCE public.run_id_seq TO %I', role_name);
END
$$;
COMMENT ON FUNCTION allow_loading IS
'Lets a role load runs. For those who may create objects in the database, whom `load` admits '
'itself.';

-- With few runs analysed, the planner knows every run_id and so takes a new one for a single row.
-- Once there are more runs than its list of common values holds, it guesses well enough.
CREATE OR REPLACE FUNCTION freshen_statistics() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    name text;
BEGIN
    IF (SELECT count(*) FROM (SELECT FROM public.run LIMIT 200) AS few) = 200 THEN
        RETURN;
    END IF;
    FOR name IN
        SELECT t.name FROM public.run_tables() AS t
        WHERE pg_stat_get_mod_since_analyze(format('public.%I', t.name)::regclass) > 2000
    LOOP
        EXECUTE format('ANALYZE (SKIP_LOCKED) public.%I', name);
    END LOOP;
END
$$;
COMMENT ON FUNCTION freshen_statistics IS
'Analyses tables that a load has just changed, in a warehouse small enough to need it. '
'`runsilo sql` and `runsilo psql` call it first.';

-- Only what is ours is opened to everyone: the database may hold other tables.
DO $$
DECLARE
    name text;
BEGIN
    FOR name IN
        SELECT t.name FROM run_tables() AS t
        UNION ALL VALUES ('warehouse'), ('run'), ('task_file'), ('task_file_names'),
        ('attempt_phase'), ('replica'), ('transfer'),
        ('task_state_change'), ('replica_change'), ('worker_storage'),
        ('step'), ('session'), ('invocation'), ('attempt_trouble'), ('attempt_cause'),
        ('job'), ('stage'), ('stage_run'), ('stage_edge'), ('lane'), ('activity'), ('message'),
        ('thread'), ('token'), ('attempt_resource'), ('critical_phase'), ('setback'), ('core_use'),
        ('straggler'), ('host_pace'), ('named_event'), ('dated_task'), ('dated_attempt'),
        ('dated_worker'), ('dated_transfer'), ('dated_activity')
    LOOP
        EXECUTE format('GRANT SELECT ON %I TO PUBLIC', name);
    END LOOP;
    -- A migration may have added a table that the loaders need too.
    PERFORM allow_loading(pg_get_userbyid(grantee))
    FROM pg_class, aclexplode(relacl)
    WHERE pg_class.oid = 'run'::regclass AND privilege_type = 'INSERT' AND grantee <> 0;
END
$$;
