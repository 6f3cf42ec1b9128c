-- ---
-- needs: [system/run_tables]
-- public: [freshen_statistics]
-- ---

-- Analyses tables that a load has just changed, in a warehouse small enough to need it. `runsilo
-- sql` and `runsilo psql` call it first.
--
-- With few runs analysed, the planner knows every run_id and so takes a new one for a single row.
-- Once there are more runs than its list of common values holds, it guesses well enough.
--
-- Example: SELECT freshen_statistics()
CREATE FUNCTION freshen_statistics() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET client_min_messages = error -- skipping a table that autovacuum has is no news
SET lock_timeout = '200ms' -- it is not worth waiting for
AS $$
DECLARE
    name text;
BEGIN
    IF (SELECT count(*) FROM (SELECT FROM public.run LIMIT 200) AS few) = 200 THEN
        RETURN;
    END IF;
    FOR name IN
        SELECT t.name FROM public.run_tables() AS t
        WHERE pg_stat_get_mod_since_analyze(format('public.%I', t.name)::regclass) > 2000
    LOOP
        EXECUTE format('ANALYZE (SKIP_LOCKED) public.%I', name);
    END LOOP;
END
$$;
