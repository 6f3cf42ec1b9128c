-- The sessions that keep the server process $1 waiting for a lock, in words. Null if none does.
SELECT string_agg(
    format('%s (%sprocess %s)', usename, nullif(application_name, '') || ', ', pid),
    ' and ' ORDER BY pid
) AS holders
FROM pg_stat_activity
WHERE pid = any(pg_blocking_pids($1));
