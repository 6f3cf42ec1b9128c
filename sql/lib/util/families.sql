-- ---
-- needs: [entities/invocation, entities/step]
-- ---
-- A condition on several runs does not reach through a view's joins, as one on a single run does.
CREATE OR REPLACE FUNCTION invocations_of(run_ids integer[]) RETURNS SETOF invocation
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
COMMENT ON FUNCTION invocations_of IS 'The rows of `invocation` for several runs, read run by run.';

CREATE OR REPLACE FUNCTION steps_of(run_ids integer[]) RETURNS SETOF step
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
COMMENT ON FUNCTION steps_of IS 'The same for `step`.';
