-- ---
-- needs: [entities/invocation, entities/step]
-- public: [invocations_of, steps_of]
-- ---

-- The rows of `invocation` for several runs, read run by run.
--
-- A condition on several runs does not reach through a view's joins, as one on a single run does.
CREATE FUNCTION invocations_of(run_ids integer[]) RETURNS SETOF invocation
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    id integer;
BEGIN
    FOREACH id IN ARRAY run_ids LOOP
        RETURN QUERY SELECT * FROM invocation WHERE run_id = id;
    END LOOP;
END
$$;

-- The same for `step`.
CREATE FUNCTION steps_of(run_ids integer[]) RETURNS SETOF step
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    id integer;
BEGIN
    FOREACH id IN ARRAY run_ids LOOP
        RETURN QUERY SELECT * FROM step WHERE run_id = id;
    END LOOP;
END
$$;
