-- The tables of tuples with their columns, and on each row what a backup's heading says.
SELECT
    name,
    string_agg(attname, ',' ORDER BY attnum),
    (SELECT format_version FROM warehouse),
    session_user
FROM run_tables() INNER JOIN pg_attribute ON attrelid = name::regclass
WHERE NOT is_derived AND attnum > 0 AND NOT attisdropped
GROUP BY name
ORDER BY name;
