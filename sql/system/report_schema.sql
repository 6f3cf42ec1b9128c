-- ---
-- needs: [lib/util/words, system/citus, system/planner_guard, system/run_tables]
-- ---
-- For report/functions.c.

CREATE OR REPLACE FUNCTION open_report_schema(stamp text) RETURNS void
LANGUAGE plpgsql
AS $$
BEGIN
    IF to_regnamespace('report') IS NULL THEN
        CREATE SCHEMA report;
        GRANT USAGE ON SCHEMA report TO PUBLIC;
    END IF;
    EXECUTE format('COMMENT ON SCHEMA report IS %L', 'runsilo ' || stamp);
END
$$;
COMMENT ON FUNCTION open_report_schema IS 'Internal to runsilo.';

CREATE OR REPLACE FUNCTION define_report(
    name text, arguments text, column_names text, column_types text, body text, about text
) RETURNS void
LANGUAGE plpgsql SET check_function_bodies = off
AS $$
DECLARE
    result CONSTANT text := format('RETURNS TABLE (%s) LANGUAGE sql STABLE', (
        SELECT string_agg(format('%I %s', label, type::oid::regtype), ', ' ORDER BY place)
        FROM unnest(string_to_array(column_names, ' '), string_to_array(column_types, ' '))
            WITH ORDINALITY AS each (label, type, place)
    ));
    earlier CONSTANT regprocedure := to_regproc(format('report.%I', name));
    definition text;
BEGIN
    IF is_distributed() THEN
        body := call_of_planned('report_' || name, arguments, result, body);
    END IF;
    definition := format(
        'FUNCTION report.%I(%s) %s SET search_path = public %s AS %L', name, arguments, result,
        CASE WHEN starts_with(arguments, '"run_id"') THEN planner_guard() END, body
    );
    -- Replacing it keeps the views that users have built on it, but cannot change its shape.
    BEGIN
        EXECUTE 'CREATE OR REPLACE ' || definition;
        IF to_regproc(format('report.%I', name)) IS NULL THEN
            RAISE invalid_function_definition;
        END IF;
    EXCEPTION WHEN invalid_function_definition THEN
        EXECUTE format('DROP FUNCTION %s', earlier);
        EXECUTE 'CREATE ' || definition;
    END;
    EXECUTE format('COMMENT ON FUNCTION report.%I IS %L', name, about);
EXCEPTION WHEN dependent_objects_still_exist THEN
    PERFORM tell(format('report.%s is left as it was, since a view depends on it', name));
END
$$;
COMMENT ON FUNCTION define_report IS 'Internal to runsilo.';
