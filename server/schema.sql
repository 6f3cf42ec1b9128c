-- The tables and views that the console's browser and completion offer, as JSON.
SELECT json_agg(relation ORDER BY is_view, CASE WHEN NOT is_view THEN oid END, name)
FROM (
    SELECT
        oid,
        relkind = 'v' AS is_view,
        oid::regclass::text AS name,
        obj_description(oid, 'pg_class') AS description,
        array(
            SELECT json_build_object(
                'name', attname,
                'type', format_type(atttypid, NULL),
                'description', col_description(attrelid, attnum)
            )
            FROM pg_attribute
            WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped
            ORDER BY attnum
        ) AS columns
    FROM pg_class
    WHERE
        relkind IN ('r', 'v') AND relnamespace::regnamespace::text IN ('public', 'netlogger')
        AND obj_description(oid, 'pg_class') NOT LIKE 'Internal:%'
) AS relation;
