SELECT
    'running' AS state,
    :location AS location,
    current_setting('server_version') AS postgresql,
    format_version,
    (SELECT count(*) FROM run) AS runs,
    pg_database_size(current_database()) AS size_bytes
FROM warehouse;
