-- ---
-- needs: [system/locks, system/run_tables]
-- public: [erase_run]
-- ---

-- Whether a role may change the runs of everyone.
--
-- Arguments:
--   role_name: The name of the role.
CREATE FUNCTION owns_tables(role_name name) RETURNS boolean
LANGUAGE sql STABLE
RETURN pg_has_role(
    role_name, (SELECT relowner FROM pg_class WHERE oid = 'public.run'::regclass), 'USAGE'
);

-- Locks a run that you may change. False if there is no such run.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION lock_own_run(of_run integer) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    stored record;
BEGIN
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
    IF stored.owner <> session_user AND NOT pg_has_role(
        session_user, (SELECT relowner FROM pg_class WHERE oid = 'public.run'::regclass), 'USAGE'
    ) THEN
        RAISE insufficient_privilege
        USING MESSAGE = format('run %s belongs to %s', stored.name, stored.owner);
    END IF;
    RETURN TRUE;
END
$$;

-- Deletes some tuples of one of your runs.
--
-- Arguments:
--   of_run: The run's id.
--   events: The `id` of each event.
--   idents: The `id` of each ident.
CREATE FUNCTION erase_tuples(of_run integer, events integer[], idents integer[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan -- so that the arrays are hashed
AS $$
BEGIN
    IF runsilo_lib.lock_own_run(of_run) THEN
        DELETE FROM public.event WHERE events <> '{}' AND run_id = of_run AND id = ANY(events);
        DELETE FROM public.ident WHERE idents <> '{}' AND run_id = of_run AND id = ANY(idents);
    END IF;
END
$$;

-- Deletes the events in some slots of one of your runs.
--
-- Arguments:
--   of_run: The run's id.
--   slots: The `slot` of each.
--
-- Columns:
--   slot: One of those that had an event.
--   id: The id of that event.
CREATE FUNCTION erase_slots(of_run integer, slots bigint[]) RETURNS TABLE (slot bigint, id integer)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
#variable_conflict use_column
BEGIN
    IF runsilo_lib.lock_own_run(of_run) THEN
        RETURN QUERY
        DELETE FROM public.event WHERE run_id::bigint = of_run AND slot = ANY(slots)
        RETURNING slot, id;
    END IF;
END
$$;

-- Locks one of your runs and deletes part or all of it. False if there is no such run.
--
-- Example: SELECT erase_run(run_id, 'all') FROM run WHERE name = 'mistake' AND owner = current_user
--
-- Arguments:
--   of_run: The run's id.
--   part: `problems` for its skipped lines; `summaries` for what only speeds its charts and
--     `explain`, `entities` for that and its entities, `contents` for those and its tuples,
--     or `all`.
CREATE FUNCTION erase_run(of_run integer, part text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    name text;
BEGIN
    IF part NOT IN ('problems', 'summaries', 'entities', 'contents', 'all') THEN
        RAISE 'part must be problems, summaries, entities, contents or all, not %', part;
    END IF;
    IF NOT runsilo_lib.lock_own_run(of_run) THEN
        RETURN FALSE;
    END IF;
    -- Citus lets only one role write to a shard in a transaction, and this function acts as
    -- another.
    IF part <> 'all' AND session_user <> current_user AND public.is_distributed() THEN
        RAISE feature_not_supported
        USING MESSAGE = format('on Citus, only %s can replace or rebuild a run', current_user),
        HINT = format('remove it with `runsilo rm id:%s`, and load it again', of_run);
    END IF;
    FOR name IN
        SELECT t.name FROM public.run_tables() AS t
        WHERE CASE part
            WHEN 'problems' THEN t.name = 'load_problem'
            WHEN 'summaries' THEN t.name IN (SELECT * FROM runsilo_lib.help_tables())
            WHEN 'entities' THEN is_derived
            ELSE TRUE
        END
    LOOP
        EXECUTE format('DELETE FROM public.%I WHERE run_id = $1', name) USING of_run;
    END LOOP;
    IF part = 'entities' THEN
        DELETE FROM public.event WHERE run_id = of_run AND event.name = 'runsilo.modelled';
    END IF;
    IF part = 'all' THEN
        UPDATE public.run SET parent_run_id = NULL WHERE parent_run_id = of_run;
        DELETE FROM public.run WHERE run_id = of_run;
    END IF;
    RETURN TRUE;
END
$$;

-- Deletes what is derived of some tasks and files of one of your runs, and of the run as a whole.
--
-- Arguments:
--   of_run: The run's id.
--   touched: Their idents.
CREATE FUNCTION erase_entities(of_run integer, touched integer[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan -- so that the array is hashed
AS $$
BEGIN
    IF public.erase_run(of_run, 'summaries') THEN
        DELETE FROM public.task WHERE run_id = of_run AND task_id = ANY(touched);
        DELETE FROM public.attempt WHERE run_id = of_run AND task_id = ANY(touched);
        DELETE FROM public.file WHERE run_id = of_run AND file_id = ANY(touched);
        DELETE FROM public.edge
        WHERE run_id = of_run AND (parent_id = ANY(touched) OR child_id = ANY(touched));
        DELETE FROM public.worker WHERE run_id = of_run;
        DELETE FROM public.run_summary WHERE run_id = of_run;
    END IF;
END
$$;
