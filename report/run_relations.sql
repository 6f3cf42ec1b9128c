-- The tables and views that have a column run_id, with their schemas and, where that does, without.
SELECT unnest(ARRAY[nspname || '.' || relname, CASE WHEN is_visible THEN relname ELSE '' END])
FROM (
    SELECT
        nspname,
        relname::text,
        pg_table_is_visible(pg_class.oid) AS is_visible
    FROM pg_class
    INNER JOIN pg_namespace ON relnamespace = pg_namespace.oid
    INNER JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE attname = 'run_id' AND relkind IN ('r', 'v', 'm', 'p', 'f')
) AS relation;
