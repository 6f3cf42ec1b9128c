-- Whether the warehouse is this build's, the schema report is not, and this user can change that.
SELECT
    code = :stamp AND NOT pg_is_in_recovery() AND coalesce(
        (
            SELECT
                obj_description(oid, 'pg_namespace') IS DISTINCT FROM 'runsilo ' || :stamp
                AND pg_has_role(nspowner, 'USAGE')
            FROM pg_namespace WHERE nspname = 'report'
        ),
        has_database_privilege(current_database(), 'CREATE')
    )
FROM warehouse;
