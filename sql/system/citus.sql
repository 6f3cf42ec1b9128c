-- ---
-- needs: [system/run_tables]
-- ---

-- On Citus, the tables of runs are spread over the workers by run_id, and lie together.

-- Spreads the tables of runs over Citus's workers by `run_id`.
CREATE FUNCTION distribute_run_tables() RETURNS void
LANGUAGE plpgsql SET client_min_messages = error
AS $$
DECLARE
    name text;
BEGIN
    -- A view over several tables cannot go to the workers before the last of them has.
    SET LOCAL citus.enforce_object_restrictions_for_local_objects = off;
    FOR name IN
        SELECT t.name FROM run_tables() AS t
        WHERE t.name::regclass NOT IN (
            SELECT logicalrelid FROM pg_dist_partition WHERE partmethod = 'h'
        )
    LOOP
        EXECUTE format('DROP TRIGGER IF EXISTS only_own_runs ON %I', name);
        PERFORM create_distributed_table(
            name, 'run_id', colocate_with => CASE name WHEN 'event' THEN 'none' ELSE 'event' END
        );
        PERFORM truncate_local_data_after_distributing_table(name);
    END LOOP;
END
$$;

-- On Citus, a statement whose tables are all filtered by one run_id goes whole to that run's shard.

-- Citus must see a run_id's value to choose the shard, and a function in the language SQL is
-- planned without its arguments. So there, each that reads tables gets the same body in PL/pgSQL.
--
-- Arguments:
--   target: The function to rewrite.
CREATE FUNCTION plan_with_arguments(target regprocedure) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    original CONSTANT pg_proc := (SELECT each FROM pg_proc AS each WHERE oid = target);
    body CONSTANT text := coalesce(pg_get_function_sqlbody(target), original.prosrc);
    query CONSTANT text := coalesce(substring(body, '^BEGIN ATOMIC(.*);\s*END$'), body) || E'\n';
    names text;
    casts text;
BEGIN
    SELECT
        string_agg(quote_ident(name), ', ' ORDER BY place),
        string_agg(format('result.%I::%s', name, type::regtype), ', ' ORDER BY place)
    INTO names, casts
    FROM unnest(original.proargnames, original.proallargtypes, original.proargmodes)
        WITH ORDINALITY AS each (name, type, mode, place)
    WHERE mode IN ('t', 'o');
    EXECUTE format(
        'CREATE OR REPLACE FUNCTION %s(%s) RETURNS %s LANGUAGE plpgsql STABLE '
        'SET search_path FROM CURRENT %s AS %L',
        format('%s.%I', original.pronamespace::regnamespace, original.proname),
        pg_get_function_arguments(target), pg_get_function_result(target),
        (
            SELECT string_agg('SET ' || regexp_replace(setting, '=(.*)', ' = ''\1'''), ' ')
            FROM unnest(original.proconfig) AS setting
            WHERE NOT starts_with(setting, 'search_path=')
        ),
        format(E'#variable_conflict use_column\nBEGIN %s; END', CASE
            WHEN starts_with(body, 'RETURN') THEN body
            WHEN names IS NULL AND original.proretset THEN 'RETURN QUERY ' || query
            WHEN names IS NULL THEN format('RETURN (%s)', query)
            WHEN original.proretset
                THEN format('RETURN QUERY SELECT %s FROM (%s) AS result (%s)', casts, query, names)
            ELSE format('SELECT * INTO %s FROM (%s) AS result', names, query)
        END)
    );
END
$$;

-- Gives the database, on every node, the settings that reports need.
--
-- Reports call functions that read the run's shard, and the planner guard must reach it too.
CREATE FUNCTION store_citus_settings() RETURNS void
LANGUAGE plpgsql
AS $$
BEGIN
    -- This does what ALTER DATABASE does, which Citus before 13.1 keeps from the workers.
    EXECUTE format(
        'ALTER ROLE ALL IN DATABASE %1$I SET citus.allow_nested_distributed_execution = on;'
        'ALTER ROLE ALL IN DATABASE %1$I SET citus.propagate_set_commands = local',
        current_database()
    );
    -- Connections that are open already do not see them. So they are told, and then not kept.
    SET LOCAL citus.propagate_set_commands = local;
    SET LOCAL citus.allow_nested_distributed_execution = on;
    SET LOCAL citus.max_cached_conns_per_worker = 0;
END
$$;

-- Does the work of `runsilo db distribute`.
CREATE FUNCTION distribute_warehouse() RETURNS boolean
LANGUAGE plpgsql SET client_min_messages = error
AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus') THEN
        RAISE 'this database does not have the extension citus'
        USING HINT = 'name the coordinator of a Citus cluster with --db or RUNSILO_DB';
    ELSIF is_distributed() THEN
        RETURN FALSE;
    END IF;
    PERFORM store_citus_settings();
    PERFORM prepare_for_citus();
    DROP TRIGGER IF EXISTS only_own_runs ON run;
    PERFORM create_reference_table('run');
    PERFORM truncate_local_data_after_distributing_table('run');

    -- So that all views and functions are defined again, now on every node.
    UPDATE warehouse SET code = '0';
    RETURN TRUE;
END
$$;

-- The last step of an upgrade on Citus.
CREATE FUNCTION prepare_for_citus() RETURNS void
LANGUAGE plpgsql
AS $$
BEGIN
    -- Storing them takes the database's owner, and so is done only where a worker lacks them.
    IF 'off' IN (
        SELECT result FROM run_command_on_workers('SHOW citus.allow_nested_distributed_execution')
    ) THEN
        PERFORM store_citus_settings();
    END IF;
    PERFORM plan_with_arguments(oid)
    FROM pg_proc
    WHERE
        oid IN (
            SELECT substring(unnest(objects), '^ROUTINE (.*)')::regprocedure FROM warehouse
        )
        AND pronamespace IS DISTINCT FROM to_regnamespace('report') AND provolatile = 's'
        AND prolang = (SELECT oid FROM pg_language WHERE lanname = 'sql')
        AND coalesce(pg_get_function_sqlbody(oid), prosrc) ~ '\mFROM\M';
    -- Only now, since Citus takes a view over a function over a table for a circle.
    PERFORM distribute_run_tables();
END
$$;
