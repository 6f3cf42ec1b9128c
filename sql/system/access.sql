-- ---
-- needs: [system/run_tables]
-- public: [allow_loading]
-- ---

-- The trigger that keeps a loader from adding rows to another user's run.
--
-- A run's own row is written last, so rows may also be those of the id that this session has drawn.
CREATE FUNCTION check_added_rows() RETURNS trigger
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

-- Lets a role load runs. `load` calls it itself for a role that may create objects in the database.
--
-- Example: SELECT allow_loading(current_user)
--
-- Arguments:
--   role_name: The name of the role.
CREATE FUNCTION allow_loading(role_name name) RETURNS void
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
            'EXECUTE FUNCTION %s',
            unguarded,
            -- Whichever schema it is in. This function's own path has none of ours.
            (
                SELECT max(substring(entry, '^ROUTINE (\w+[.]check_added_rows[(][)])$'))
                FROM public.warehouse, unnest(objects) AS entry
            )
        );
    END LOOP;
    EXECUTE format(
        'GRANT INSERT ON public.run, %s TO %I',
        (SELECT string_agg(format('public.%I', name), ', ') FROM public.run_tables()),
        role_name
    );
    -- A run that could change its id could leave its rows behind, for the next run at that id.
    IF role_name <> current_user THEN
        BEGIN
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
        EXCEPTION WHEN feature_not_supported THEN
            -- Citus has rights on columns only from 13.1.
            EXECUTE format('GRANT UPDATE ON public.run TO %I', role_name);
        END;
    END IF;
    EXECUTE format('GRANT USAGE ON SEQUENCE public.run_id_seq TO %I', role_name);
END
$$;

-- Creates a login for `runsilo db adduser`.
--
-- Arguments:
--   role_name: The name of the role.
--   password_hash: The SCRAM hash of its password.
--   may_load: Whether it may load runs, besides reading them.
CREATE FUNCTION add_user(role_name text, password_hash text, may_load boolean)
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

-- After a migration, which may have added a table.
CREATE FUNCTION renew_grants() RETURNS void
LANGUAGE plpgsql
AS $$
BEGIN
    EXECUTE format(
        'GRANT SELECT ON warehouse, run, %s TO PUBLIC', (SELECT string_agg(name, ', ') FROM run_tables())
    );
    PERFORM allow_loading(pg_get_userbyid(grantee))
    FROM pg_class, aclexplode(relacl)
    WHERE pg_class.oid = 'run'::regclass AND privilege_type = 'INSERT' AND grantee <> 0;
END
$$;
