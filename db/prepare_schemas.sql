-- Makes the schemas that a warehouse has beside `public`, as far as this role may make any. It then
-- acts as the warehouse's owner, so that all objects have one owner whoever upgrades them.
DO $$
DECLARE
    warehouse_owner CONSTANT name := (
        SELECT pg_get_userbyid(relowner) FROM pg_class
        WHERE relname = 'warehouse' AND relnamespace = 'public'::regnamespace
    );
    schema_name name;
BEGIN
    IF warehouse_owner <> current_user THEN
        PERFORM set_config('role', warehouse_owner, TRUE);
    END IF;
    FOREACH schema_name IN ARRAY '{runsilo_lib, report, netlogger}'::name[] LOOP
        CONTINUE WHEN to_regnamespace(schema_name) IS NOT NULL
            OR NOT has_database_privilege(current_database(), 'CREATE');
        EXECUTE format('CREATE SCHEMA %I', schema_name);
        EXECUTE format('GRANT USAGE ON SCHEMA %I TO PUBLIC', schema_name);
    END LOOP;
END
$$;
