-- ---
-- needs: [lib/progress/actors, lib/progress/earlier_run, lib/progress/workflow, lib/util/runs]
-- public: [run_progress]
-- ---

-- How far a run has come, and how long it will take. This is the row of the report `progress`.
--
-- Example: SELECT eta_s FROM run_progress(1)
--
-- Arguments:
--   of_run: The run's id.
--   earlier: The name of an earlier run to go by.
--
-- Columns:
--   fraction_done: The share of the run that is done, from 0 to 1.
--   eta_s: The time that it is expected to need still.
--   elapsed_s: How long it has run.
--   done: The tasks that have succeeded, or the calls that have ended.
--   total: The tasks that it has, if the log says.
--   basis: What the estimate goes by, in words.
--   reason: Why there is no estimate, if there is none.
CREATE FUNCTION run_progress(
    of_run integer, earlier text DEFAULT NULL,
    OUT fraction_done float8, OUT eta_s float8, OUT elapsed_s float8, OUT done bigint,
    OUT total bigint, OUT basis text, OUT reason text
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    family CONSTANT integer[] := run_family(of_run);
    this_run CONSTANT run := (SELECT run FROM run WHERE run_id = of_run);
    entities_held CONSTANT text[] := (SELECT entities FROM run_summary WHERE run_id = of_run);
    unfinished bigint;
BEGIN
    elapsed_s := this_run.makespan_s;
    SELECT sum(succeeded_tasks), nullif(sum(tasks), 0), sum(unfinished_tasks)
    INTO done, total, unfinished
    FROM run_summary WHERE run_id = ANY(family);
    IF total IS NULL THEN
        done := (
            SELECT count(dur_ns) FILTER (WHERE kind = 'span')
                + coalesce(sum(seq) FILTER (WHERE kind = 'span.model'), 0)
            FROM event WHERE run_id = of_run AND kind IN ('span', 'span.model')
        );
    END IF;

    IF this_run.state = 'complete' THEN
        basis := 'it has ended';
        eta_s := 0;
        fraction_done := coalesce((total - unfinished)::float8 / total, 1);
    ELSIF earlier IS NOT NULL THEN
        basis := 'the earlier run ' || earlier;
        SELECT * INTO fraction_done, eta_s, reason FROM outlook_like(of_run, earlier);
    ELSIF 'firing' = ANY(entities_held) THEN
        basis := 'the repetition vector';
        SELECT * INTO fraction_done, eta_s, reason FROM actor_outlook(of_run);
    ELSIF total IS NULL OR 'stage' = ANY(entities_held) THEN
        total := NULL;
        reason := 'the log does not say what is still to come';
    ELSIF this_run.info ? 'submitted_by' AND is_being_fed(of_run) THEN
        reason := 'tasks are still being submitted, and the log does not say how many will be';
    ELSE
        basis := 'the DAG and category means';
        SELECT
            sum(done_work_s) / nullif(sum(done_work_s + coalesce(left_work_s, 0)), 0),
            max(each.eta_s)
        INTO fraction_done, eta_s
        FROM unnest(family) AS member, workflow_outlook(member) AS each;
        fraction_done := coalesce(fraction_done, (total - unfinished)::float8 / total);
        reason := CASE
            WHEN unfinished = 0
                THEN 'every task so far has ended, and the log does not say if more will come'
            WHEN eta_s IS NULL THEN 'no task has succeeded yet, so there is no time to go by'
        END;
    END IF;
    IF reason IS NOT NULL AND earlier IS NULL THEN
        reason := reason || '; an earlier run can be named to go by';
    END IF;
    fraction_done := round(fraction_done::numeric, 6);
    eta_s := round(eta_s::numeric, 3);
END
$$;
