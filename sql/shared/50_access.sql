-- Who may do what. Everyone who can connect reads everything. A loader may also insert, and
-- deletes only through erase_run(). The SECURITY DEFINER functions act as the warehouse's owner.

CREATE OR REPLACE FUNCTION run_tables() RETURNS TABLE (name text, is_derived boolean)
LANGUAGE sql IMMUTABLE
AS $$
    VALUES
    ('event', FALSE), ('ident', FALSE), ('load_problem', FALSE),
    ('task', TRUE), ('attempt', TRUE), ('worker', TRUE), ('edge', TRUE),
    ('file', TRUE), ('run_summary', TRUE), ('chart_summary', TRUE), ('timeline_row', TRUE)
$$;
COMMENT ON FUNCTION run_tables IS 'The tables besides `run` that hold rows of a run.';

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

CREATE OR REPLACE FUNCTION owns_tables(role_name name) RETURNS boolean
LANGUAGE sql STABLE
RETURN pg_has_role(role_name, (SELECT relowner FROM pg_class WHERE oid = 'public.run'::regclass), 'USAGE');
COMMENT ON FUNCTION owns_tables IS 'Internal: whether a role may change the runs of everyone.';

-- Doubling and then halving finds the end of NAME-2, NAME-3... in a few steps, however many there are.
CREATE OR REPLACE FUNCTION free_run_name(of_owner text, wanted text) RETURNS text
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    taken bigint := 1;
    free bigint;
    tried bigint;
BEGIN
    IF NOT EXISTS (SELECT FROM run WHERE owner = of_owner AND name = wanted) THEN
        RETURN wanted;
    END IF;
    WHILE free IS NULL OR free - taken > 1 LOOP
        tried := coalesce((taken + free) / 2, 2 * taken);
        IF EXISTS (SELECT FROM run WHERE owner = of_owner AND name = wanted || '-' || tried) THEN
            taken := tried;
        ELSE
            free := tried;
        END IF;
    END LOOP;
    RETURN wanted || '-' || free;
END
$$;
COMMENT ON FUNCTION free_run_name IS 'Internal: NAME, or else a NAME-NUMBER that no run has.';

-- In two steps, since Citus lets no UPDATE call a function that reads tables.
CREATE OR REPLACE FUNCTION name_run(of_run integer, wanted text) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    of_owner CONSTANT text := (SELECT owner FROM run WHERE run_id = of_run);
    free CONSTANT text := free_run_name(of_owner, wanted);
BEGIN
    UPDATE run SET name = free WHERE run_id = of_run;
END
$$;
COMMENT ON FUNCTION name_run IS 'Internal: gives a new run the name that it wants, or the next free one.';

-- Rows that someone has put at an id before it was drawn must not become part of the next run.
CREATE OR REPLACE FUNCTION draw_run_id() RETURNS integer
LANGUAGE plpgsql
AS $$
DECLARE
    drawn integer;
BEGIN
    LOOP
        drawn := nextval('run_id_seq');
        EXIT WHEN NOT EXISTS (SELECT FROM run WHERE run_id = drawn) AND NOT (
            EXISTS (SELECT FROM event WHERE run_id = drawn)
            OR EXISTS (SELECT FROM ident WHERE run_id = drawn)
            OR EXISTS (SELECT FROM load_problem WHERE run_id = drawn)
            OR EXISTS (SELECT FROM task WHERE run_id = drawn)
            OR EXISTS (SELECT FROM attempt WHERE run_id = drawn)
            OR EXISTS (SELECT FROM worker WHERE run_id = drawn)
            OR EXISTS (SELECT FROM edge WHERE run_id = drawn)
            OR EXISTS (SELECT FROM file WHERE run_id = drawn)
            OR EXISTS (SELECT FROM run_summary WHERE run_id = drawn)
        );
    END LOOP;
    RETURN drawn;
END
$$;
COMMENT ON FUNCTION draw_run_id IS 'Internal: the id for a new run.';

CREATE OR REPLACE FUNCTION erase_run(of_run integer, part text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    stored record;
    name text;
BEGIN
    IF part NOT IN ('summaries', 'entities', 'contents', 'all') THEN
        RAISE 'part must be summaries, entities, contents or all, not %', part;
    END IF;
    PERFORM public.lock_run(owner, uid) FROM public.run WHERE run_id = of_run;
    -- It may have been removed while this waited.
    SELECT run.owner, run.name INTO stored FROM public.run WHERE run_id = of_run;
    IF NOT FOUND THEN
        RETURN FALSE;
    END IF;
    IF NOT has_table_privilege(session_user, 'public.run', 'INSERT') THEN
        RAISE insufficient_privilege
        USING MESSAGE = format('%s may only read this warehouse', session_user);
    END IF;
    IF stored.owner <> session_user AND NOT public.owns_tables(session_user) THEN
        RAISE insufficient_privilege
        USING MESSAGE = format('run %s belongs to %s', stored.name, stored.owner);
    END IF;
    -- Citus lets only one role write to a shard in a transaction, and this function acts as another.
    IF part <> 'all' AND session_user <> current_user AND public.is_distributed() THEN
        RAISE feature_not_supported
        USING MESSAGE = format('on Citus, only %s can replace or rebuild a run', current_user),
        HINT = format('remove it with `runsilo rm id:%s`, and load it again', of_run);
    END IF;
    FOR name IN
        SELECT t.name FROM public.run_tables() AS t
        WHERE CASE part
            WHEN 'summaries' THEN t.name IN ('chart_summary', 'timeline_row')
            WHEN 'entities' THEN is_derived
            ELSE TRUE
        END
    LOOP
        EXECUTE format('DELETE FROM public.%I WHERE run_id = $1', name) USING of_run;
    END LOOP;
    IF part = 'all' THEN
        UPDATE public.run SET parent_run_id = NULL WHERE parent_run_id = of_run;
        DELETE FROM public.run WHERE run_id = of_run;
    END IF;
    RETURN TRUE;
END
$$;
COMMENT ON FUNCTION erase_run IS
'Locks one of your runs and deletes its `summaries`, its `entities` too, its `contents` (tuples '
'too) or `all` of it. False if there is no such run.';

-- A run's own row is written last, so rows may also be those of the id that this session has drawn.
CREATE OR REPLACE FUNCTION check_added_rows() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    id integer;
BEGIN
    FOR id IN
        SELECT DISTINCT run_id FROM added
        WHERE NOT pg_has_role((SELECT relowner FROM pg_class WHERE oid = TG_RELID), 'USAGE')
    LOOP
        BEGIN
            CONTINUE WHEN coalesce(
                (
                    SELECT owner = session_user FROM public.run
                    WHERE run_id = id AND TG_TABLE_NAME <> 'run'
                ),
                id = currval('public.run_id_seq')
            );
        EXCEPTION WHEN object_not_in_prerequisite_state THEN NULL;
        END;
        RAISE insufficient_privilege USING MESSAGE = format('the run with id %s is not yours', id);
    END LOOP;
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION check_added_rows IS 'Internal to allow_loading.';

CREATE OR REPLACE FUNCTION is_distributed() RETURNS boolean
LANGUAGE plpgsql STABLE
AS $$
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
        RETURN FALSE;
    END IF;
    RETURN 'public.event'::regclass IN (SELECT logicalrelid FROM pg_dist_partition);
END
$$;
COMMENT ON FUNCTION is_distributed IS 'Whether `runsilo db distribute` has been run.';

CREATE OR REPLACE FUNCTION allow_loading(role_name name) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    unguarded text;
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
    -- The guard slows a load, so a warehouse gets it only with its second loader. Citus forbids it.
    FOR unguarded IN
        SELECT name FROM (SELECT name FROM public.run_tables() UNION ALL VALUES ('run')) AS guarded
        WHERE role_name <> current_user AND NOT public.is_distributed() AND NOT EXISTS (
            SELECT FROM pg_trigger
            WHERE tgrelid = format('public.%I', name)::regclass AND tgname = 'only_own_runs'
        )
    LOOP
        EXECUTE format(
            'CREATE TRIGGER only_own_runs AFTER INSERT ON public.%I REFERENCING NEW TABLE AS added '
            'EXECUTE FUNCTION public.check_added_rows()',
            unguarded
        );
    END LOOP;
    EXECUTE format(
        'GRANT INSERT ON public.run, %s TO %I',
        (SELECT string_agg(format('public.%I', name), ', ') FROM public.run_tables()),
        role_name
    );
    -- A run that could change its id could leave its rows behind, for the next run at that id.
    IF role_name <> current_user THEN
        EXECUTE format('REVOKE UPDATE ON public.run FROM %I', role_name);
        EXECUTE format(
            'GRANT UPDATE (%s) ON public.run TO %I',
            (
                SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
                WHERE
                    attrelid = 'public.run'::regclass AND attnum > 0 AND NOT attisdropped
                    AND attname NOT IN ('run_id', 'owner')
            ),
            role_name
        );
    END IF;
    EXECUTE format('GRANT USAGE ON SEQUENCE public.run_id_seq TO %I', role_name);
END
$$;
COMMENT ON FUNCTION allow_loading IS
'Lets a role load runs. For those who may create objects in the database, whom `load` admits '
'itself.';

CREATE OR REPLACE FUNCTION add_user(role_name text, password_hash text, may_load boolean)
RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    known CONSTANT pg_roles := (SELECT each FROM pg_roles AS each WHERE rolname = role_name);
BEGIN
    IF role_name !~ '^[[:alnum:]_][[:alnum:]_.@-]*$' OR octet_length(role_name) > 63 THEN
        RAISE 'a user''s name has up to 63 letters, digits and any of _.@-';
    ELSIF known.rolsuper OR role_name IN (session_user, 'runsilo_console') THEN
        RAISE '% is the database''s own role, so choose another name', role_name;
    END IF;
    EXECUTE format(
        '%s ROLE %I LOGIN PASSWORD %L',
        CASE WHEN known.rolname IS NULL THEN 'CREATE' ELSE 'ALTER' END, role_name, password_hash
    );
    -- Before PostgreSQL 15 everyone may create tables, and so admit themselves as loaders.
    IF has_schema_privilege('public', 'public', 'CREATE') THEN
        REVOKE CREATE ON SCHEMA public FROM PUBLIC;
    END IF;
    IF may_load THEN
        PERFORM allow_loading(role_name::name);
    ELSE
        EXECUTE format(
            'REVOKE INSERT, UPDATE ON run, %s FROM %I',
            (SELECT string_agg(name, ', ') FROM run_tables()), role_name
        );
        EXECUTE format('REVOKE ALL ON SEQUENCE run_id_seq FROM %I', role_name);
    END IF;
END
$$;
COMMENT ON FUNCTION add_user IS 'Internal to `runsilo db adduser`.';

CREATE OR REPLACE FUNCTION row_fits(row_bytes integer, most_bytes integer) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE
AS $$
BEGIN
    IF row_bytes > most_bytes THEN
        RAISE 'a row has % bytes, and the limit is %', row_bytes, most_bytes
        USING ERRCODE = '54RS0';
    END IF;
    RETURN TRUE;
END
$$;
COMMENT ON FUNCTION row_fits IS 'Internal to the SQL console.';

-- With few runs analysed, the planner knows every run_id and so takes a new one for a single row.
-- Once there are more runs than its list of common values holds, it guesses well enough.
CREATE OR REPLACE FUNCTION freshen_statistics() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET client_min_messages = error -- skipping a table that autovacuum has is no news
SET lock_timeout = '200ms' -- it is not worth waiting for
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
