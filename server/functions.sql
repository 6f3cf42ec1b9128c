-- The functions that the console's completion offers, as JSON.
SELECT coalesce(json_agg(json_build_object('name', proname, 'arguments', arguments)), '[]')
FROM (
    SELECT DISTINCT ON (proname)
        proname,
        pg_get_function_arguments(oid) AS arguments
    FROM pg_proc
    WHERE pronamespace = 'public'::regnamespace AND obj_description(oid, 'pg_proc') IS NOT NULL
    ORDER BY proname, oid
) AS listed;
