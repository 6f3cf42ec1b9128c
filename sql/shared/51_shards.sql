-- On Citus, the tables of runs are spread over the workers by run_id, and lie together.

CREATE OR REPLACE FUNCTION distribute_run_tables() RETURNS void
LANGUAGE plpgsql SET client_min_messages = error
AS $$
DECLARE
    name text;
BEGIN
    -- A view over several tables cannot go to the workers before the last of them has.
    SET LOCAL citus.enforce_object_restrictions_for_local_objects = off;
    FOR name IN
        SELECT t.name FROM run_tables() AS t
        WHERE t.name::regclass NOT IN (
            SELECT logicalrelid FROM pg_dist_partition WHERE partmethod = 'h'
        )
    LOOP
        EXECUTE format('DROP TRIGGER IF EXISTS only_own_runs ON %I', name);
        PERFORM create_distributed_table(
            name, 'run_id', colocate_with => CASE name WHEN 'event' THEN 'none' ELSE 'event' END
        );
        PERFORM truncate_local_data_after_distributing_table(name);
    END LOOP;
END
$$;
COMMENT ON FUNCTION distribute_run_tables IS 'Internal to runsilo on Citus.';

-- A migration may have added a table.
SELECT distribute_run_tables() WHERE is_distributed();
