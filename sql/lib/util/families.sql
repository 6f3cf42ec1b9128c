-- ---
-- needs: [entities/invocation, entities/step]
-- public: [invocations_of, steps_of]
-- ---

-- The rows of `invocation` for several runs.
--
-- It reads them run by run, because a condition on several runs does not reach through a view's
-- joins, as a condition on one run does.
--
-- Example: SELECT * FROM invocations_of(run_family(1))
--
-- Arguments:
--   run_ids: The ids of the runs.
CREATE FUNCTION invocations_of(run_ids integer[]) RETURNS SETOF invocation
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    id integer;
BEGIN
    FOREACH id IN ARRAY run_ids LOOP
        RETURN QUERY SELECT * FROM invocation WHERE run_id = id;
    END LOOP;
END
$$;

-- The rows of `step` for several runs, read run by run.
--
-- Example: SELECT * FROM steps_of(run_family(1))
--
-- Arguments:
--   run_ids: The ids of the runs.
CREATE FUNCTION steps_of(run_ids integer[]) RETURNS SETOF step
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    id integer;
BEGIN
    FOREACH id IN ARRAY run_ids LOOP
        RETURN QUERY SELECT * FROM step WHERE run_id = id;
    END LOOP;
END
$$;
