-- A role that this login can act as and that can do more than read, or no row.
SELECT rolname
FROM pg_roles
WHERE
    pg_has_role(session_user, oid, 'MEMBER')
    AND (
        rolsuper OR rolcreaterole OR rolreplication
        OR rolname IN (
            'pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program',
            'pg_write_all_data', 'pg_signal_backend'
        )
        OR has_table_privilege(oid, 'run', 'INSERT, UPDATE, DELETE, TRUNCATE')
        OR has_database_privilege(oid, current_database(), 'CREATE')
    )
LIMIT 1;
