-- ---
-- needs: [system/locks]
-- ---

-- Keeps a report's rows with a run, unless the run is being changed or has gone.
--
-- Arguments:
--   of_run: The run's id.
--   own_name: A hash of all that the rows depend on.
--   own_content: The rows, as JSON.
CREATE FUNCTION keep_rows(of_run integer, own_name text, own_content text) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
DECLARE
    key CONSTANT bigint := (SELECT run_lock_key(owner, uid) FROM run WHERE run_id = of_run);
BEGIN
    IF pg_try_advisory_xact_lock_shared(key) THEN
        IF EXISTS (SELECT FROM run WHERE run_id = of_run) THEN
            INSERT INTO kept_rows VALUES (of_run, own_name, own_content) ON CONFLICT DO NOTHING;
        END IF;
    END IF;
END
$$;
