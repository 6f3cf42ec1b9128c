-- The schema of the private functions: runsilo_lib, or public if the warehouse's owner could not
-- make that. One of that name that another role has made is not to be trusted.
SELECT coalesce(min(nspname), 'public') AS schema_name
FROM pg_namespace
WHERE
    nspname = 'runsilo_lib'
    AND nspowner = (SELECT relowner FROM pg_class WHERE oid = 'public.warehouse'::regclass);
