-- ---
-- needs: [lib/util/runs, lib/util/time]
-- public: [milestones]
-- ---

-- The times at which a run finished a piece of work: when each task of it or of a sub-workflow
-- succeeded, or in a run with no tasks, when each activity ended.
--
-- Example: SELECT max(at_s) FROM milestones(1) AS at_s
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION milestones(of_run integer) RETURNS SETOF double precision
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    own_ns CONSTANT bigint := (SELECT origin_ns FROM run WHERE run_id = of_run);
    member integer;
BEGIN
    FOREACH member IN ARRAY run_family(of_run) LOOP
        RETURN QUERY
        SELECT done_s + seconds(origin_ns - own_ns)
        FROM task INNER JOIN run USING (run_id)
        WHERE run_id = member AND task.state = 'succeeded' AND role = 'user' AND done_s IS NOT NULL;
    END LOOP;
    IF NOT has_entity(of_run, 'task') THEN
        RETURN QUERY
        SELECT seconds(time_ns + dur_ns - own_ns) FROM event
        WHERE run_id = of_run AND kind = 'span' AND dur_ns IS NOT NULL;
    END IF;
END
$$;

-- How far a run has come, by holding its milestones against those of an earlier run.
--
-- Arguments:
--   of_run: The run's id.
--   earlier: The name of an earlier run to go by.
--
-- Columns:
--   fraction_done: The share of the run that is done, from 0 to 1.
--   eta_s: The time that it is expected to need still.
--   reason: Why there is no estimate, if there is none.
CREATE FUNCTION outlook_like(
    of_run integer, earlier text, OUT fraction_done float8, OUT eta_s float8, OUT reason text
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    other run;
    now_s CONSTANT float8 := (SELECT makespan_s FROM run WHERE run_id = of_run);
    done bigint;
    own_s float8;
    theirs float8[];
    pace float8 := 1;
    place_s float8;
BEGIN
    SELECT * INTO other FROM run
    WHERE earlier IN (name, owner || ':' || name, 'id:' || run_id)
    ORDER BY owner = session_user DESC, run_id DESC;
    IF NOT FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('there is no run named "%s"', earlier);
    END IF;
    SELECT count(*), max(at_s) INTO done, own_s FROM milestones(of_run) AS at_s;
    theirs := ARRAY(SELECT at_s FROM milestones(other.run_id) AS at_s ORDER BY at_s);
    reason := CASE
        WHEN other.state <> 'complete' THEN format('%s has not ended', earlier)
        WHEN theirs = '{}' OR other.makespan_s = 0
            THEN format('%s has no tasks or calls to go by', earlier)
        WHEN done > cardinality(theirs) THEN format('it has already done more than %s did', earlier)
    END;
    IF reason IS NOT NULL THEN
        RETURN;
    END IF;
    -- A start-up says little of the pace, so a fifth of the earlier run is added to both.
    IF done > 0 THEN
        pace := (own_s + other.makespan_s / 5) / (theirs[done] + other.makespan_s / 5);
    END IF;
    place_s := least(
        coalesce(theirs[done], 0) + (now_s - coalesce(own_s, 0)) / pace,
        coalesce(theirs[done + 1], other.makespan_s)
    );
    fraction_done := place_s / other.makespan_s;
    eta_s := (other.makespan_s - place_s) * pace;
END
$$;
