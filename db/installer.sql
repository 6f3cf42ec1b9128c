-- The functions with which install.c replaces runsilo's views and functions. They exist only inside
-- its transaction, in which the private schema is the current one.
--
-- An entry of warehouse.objects is written as DROP takes it: `VIEW public.replica`, or
-- `ROUTINE public.seconds(bigint)`. Only what is listed there is ever changed or dropped.
--
--   1. drop_unused() drops all the old objects that it can. The others are retired: something of a
--      user's depends on them.
--   2. define_object() makes each new object. It replaces a retired one of that name in place, so
--      that the user's object goes on with the new definition. If the two differ in arguments or
--      columns, the retired one is renamed instead.
--   3. drop_unused() runs again, and forward_retired() has each renamed function call the new one.

CREATE FUNCTION installer_warn(message text) RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning
AS $$
BEGIN
    RAISE WARNING USING MESSAGE = message, ERRCODE = '01RS0';
END
$$;

-- Drops what it can of some entries, and gives the rest.
CREATE FUNCTION drop_unused(entries text[]) RETURNS text[]
LANGUAGE plpgsql
AS $$
DECLARE
    kept text[] := '{}';
BEGIN
    -- Later objects depend on earlier ones, so going backwards seldom needs a second pass.
    FOR place IN REVERSE cardinality(entries)..1 LOOP
        BEGIN
            EXECUTE 'DROP ' || entries[place];
        EXCEPTION
            WHEN dependent_objects_still_exist THEN kept := entries[place] || kept;
            WHEN undefined_function OR undefined_table OR undefined_object OR invalid_schema_name
                THEN NULL;
        END;
    END LOOP;
    RETURN CASE WHEN kept = entries THEN kept ELSE drop_unused(kept) END;
END
$$;

-- The objects of a name, whoever made them. `version` changes when a function is replaced.
CREATE FUNCTION entries_named(in_schema name, wanted name)
RETURNS TABLE (entry text, version text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        'ROUTINE ' || (pg_identify_object(tableoid, oid, 0)).identity AS entry,
        ctid::text AS version
    FROM pg_proc
    WHERE proname = wanted AND pronamespace = to_regnamespace(in_schema)
    UNION ALL
    SELECT
        CASE
            WHEN typtype = 'd' THEN 'DOMAIN '
            WHEN typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c') THEN 'TYPE '
            ELSE 'VIEW '
        END
        || format('%I.%I', in_schema, wanted) AS entry,
        '' AS version
    FROM pg_type
    WHERE typname = wanted AND typnamespace = to_regnamespace(in_schema);
END;

-- Runs CREATE or CREATE OR REPLACE, and gives the entry of the object that it made or replaced.
CREATE FUNCTION create_object(command text, kind text, in_schema name, object_name name, rest text)
RETURNS text
LANGUAGE plpgsql
AS $$
DECLARE
    versions_before CONSTANT text[] :=
        ARRAY(SELECT entry || version FROM entries_named(in_schema, object_name));
BEGIN
    EXECUTE format('%s %s %I.%I%s', command, kind, in_schema, object_name, rest);
    IF kind IN ('VIEW', 'DOMAIN', 'TYPE') THEN
        RETURN format('%s %I.%I', kind, in_schema, object_name);
    END IF;
    RETURN (
        SELECT entry FROM entries_named(in_schema, object_name)
        WHERE entry || version <> ALL(versions_before)
    );
END
$$;

-- Gives a retired object its new definition, and gives its entry. Null if their shapes differ.
CREATE FUNCTION replace_in_place(
    retired text, kind text, in_schema name, object_name name, rest text
)
RETURNS text
LANGUAGE plpgsql
AS $$
DECLARE
    moved CONSTANT text := regexp_replace(retired, ' \w+[.]', format(' %I.', in_schema));
BEGIN
    IF moved <> retired THEN
        EXECUTE format('ALTER %s SET SCHEMA %I', retired, in_schema);
    END IF;
    -- With other arguments this makes a second function, or replaces a user's. Both are undone.
    IF create_object('CREATE OR REPLACE', kind, in_schema, object_name, rest) <> moved THEN
        RAISE invalid_function_definition;
    END IF;
    RETURN moved;
EXCEPTION WHEN invalid_function_definition OR invalid_table_definition THEN
    RETURN NULL;
END
$$;

-- Makes way for a new object of the same name, and gives the retired one's new entry.
CREATE FUNCTION set_aside(retired text, object_name name) RETURNS text
LANGUAGE plpgsql
AS $$
DECLARE
    new_name CONSTANT name := format('%s_retired_%s', object_name, pg_current_xact_id());
BEGIN
    EXECUTE format('ALTER %s RENAME TO %I', retired, new_name);
    RETURN regexp_replace(retired, '[.]"?\w+"?', '.' || new_name);
END
$$;

-- Makes an object in one schema, with any retired one of its name replaced or set aside.
CREATE FUNCTION place_object(kind text, in_schema name, object_name name, rest text) RETURNS text
LANGUAGE plpgsql
AS $$
DECLARE
    -- Between two versions, an object may become public or private.
    schemas CONSTANT text :=
        CASE WHEN in_schema IN ('public', current_schema)
            THEN 'public|runsilo_lib' ELSE in_schema END;
    retired CONSTANT text := (
        SELECT entry FROM warehouse, unnest(retired_objects) AS entry
        WHERE
            entry ~ format('^\w+ (%s)[.]"?%s"?([(]|$)', schemas, object_name)
            AND starts_with(entry, 'VIEW') = (kind = 'VIEW')
    );
    placed text;
BEGIN
    IF retired IS NOT NULL THEN
        IF kind NOT IN ('DOMAIN', 'TYPE') THEN
            placed := replace_in_place(retired, kind, in_schema, object_name, rest);
        END IF;
        UPDATE warehouse SET retired_objects = array_remove(retired_objects, retired);
    END IF;
    IF retired IS NOT NULL AND placed IS NULL THEN
        placed := set_aside(retired, object_name);
        UPDATE warehouse SET retired_objects = retired_objects || placed;
        placed := NULL;
    END IF;
    placed := coalesce(placed, create_object('CREATE', kind, in_schema, object_name, rest));
    UPDATE warehouse SET objects = objects || placed;
    RETURN placed;
END
$$;

-- A function's comment is all its documentation. A view's is split among its columns.
CREATE FUNCTION describe_object(entry text, documentation text) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    view_name CONSTANT text := substring(entry, '^VIEW (.*)');
    column_line text[];
BEGIN
    IF view_name IS NULL THEN
        EXECUTE format('COMMENT ON %s IS %L', entry, documentation);
        RETURN;
    END IF;
    EXECUTE format(
        'COMMENT ON %s IS %L', entry, translate(split_part(documentation, E'\n\n', 1), E'\n', ' ')
    );
    FOR column_line IN
        SELECT regexp_matches(
            regexp_replace(documentation, '\n {4,}', ' ', 'g'), '^  (\w+): (.*)$', 'gn'
        )
    LOOP
        EXECUTE format('COMMENT ON COLUMN %s.%I IS %L', view_name, column_line[1], column_line[2]);
    END LOOP;
END
$$;

-- Installs `CREATE kind name rest`. If a user's object has its name, that stays as it is: a public
-- object of ours then becomes private, and one of the schemas report and netlogger is left out.
CREATE FUNCTION define_object(
    kind text, in_schema name, object_name name, rest text, documentation text, is_guarded boolean
)
RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    entry text;
BEGIN
    IF has_schema_privilege(to_regnamespace(in_schema), 'CREATE') IS NOT TRUE
        AND in_schema <> 'public'
    THEN
        RETURN;
    END IF;
    -- What runs with its owner's rights names our functions in full, so that none of a user's stands
    -- in for one. The private schema may be another.
    rest := replace(rest, 'runsilo_lib.', format('%I.', current_schema));
    -- Citus takes a view over a function that is bound to a table for a circle, so there such a
    -- function gets its body in quotes.
    IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL
    AND rest ~ 'sql STABLE.*\mFROM\M' THEN
        rest := regexp_replace(rest, '\nBEGIN ATOMIC(.*);\nEND;', E'\n' || 'AS $body$\1$body$');
        rest := regexp_replace(rest, '\nRETURN\M(.*);', E'\n' || 'AS $body$SELECT \1$body$');
    END IF;
    BEGIN
        entry := place_object(kind, in_schema, object_name, rest);
    EXCEPTION WHEN duplicate_function OR duplicate_table OR duplicate_object THEN
        IF in_schema = current_schema THEN
            RAISE USING MESSAGE = SQLERRM,
            HINT = 'rename that object, since runsilo needs the name';
        ELSIF in_schema <> 'public' THEN
            PERFORM installer_warn(format(
                '%I.%I is not runsilo''s, and is left as it is', in_schema, object_name
            ));
            RETURN;
        END IF;
        entry := place_object(kind, current_schema, object_name, rest);
        PERFORM installer_warn(format(
            'public.%1$I is not runsilo''s, so runsilo''s is %2$I.%1$I', object_name, current_schema
        ));
    END;

    PERFORM describe_object(entry, documentation);
    IF kind = 'VIEW' THEN
        EXECUTE format('GRANT SELECT ON %s TO PUBLIC', substr(entry, length('VIEW ')));
    END IF;
    -- A body in quotes finds its names when it runs, so it must not go by its caller's path. A mere
    -- expression names only what is built in, and with a setting it would not be inlined.
    IF kind = 'FUNCTION'
        AND rest !~ '\n(BEGIN ATOMIC|RETURN|LANGUAGE sql IMMUTABLE)\M|SET search_path'
    THEN
        EXECUTE format('ALTER %s SET search_path = %I, public, pg_temp', entry, current_schema);
    END IF;
    IF is_guarded THEN
        EXECUTE format(
            'ALTER %s SET enable_nestloop = off SET enable_mergejoin = off SET enable_seqscan = off '
            'SET jit = off SET work_mem = "64MB"',
            entry
        );
    END IF;
END
$$;

-- A function that was set aside keeps its arguments and columns, but takes its rows from the new
-- one. Where those do not fit, it keeps its old body.
CREATE FUNCTION forward_retired(entry text) RETURNS void
LANGUAGE plpgsql SET check_function_bodies = on
AS $$
DECLARE
    retired CONSTANT pg_proc := (
        SELECT pg_proc FROM pg_proc WHERE oid = substring(entry, '^ROUTINE (.*)')::regprocedure
    );
    successor CONSTANT text := substring(retired.proname, '^(.*)_retired_\d+$');
    columns CONSTANT text := (
        SELECT string_agg(quote_ident(name), ', ')
        FROM unnest(retired.proargnames, retired.proargmodes) AS argument (name, mode)
        WHERE mode IN ('t', 'o', 'b')
    );
    arguments CONSTANT text :=
        (SELECT string_agg('$' || place, ', ') FROM generate_series(1, retired.pronargs) AS place);
BEGIN
    IF successor IS NOT NULL AND retired.prokind = 'f' THEN
        EXECUTE format(
            'CREATE OR REPLACE FUNCTION %s.%I(%s) RETURNS %s LANGUAGE sql %s '
            'SET search_path FROM CURRENT AS %L',
            retired.pronamespace::regnamespace, retired.proname,
            pg_get_function_arguments(retired.oid), pg_get_function_result(retired.oid),
            CASE retired.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' END,
            format(
                'SELECT %s FROM %s%I(%s)', coalesce(columns, '*'),
                substring(entry, '^ROUTINE (report[.]|netlogger[.])'), successor, arguments
            )
        );
    END IF;
EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
    NULL;
END
$$;
