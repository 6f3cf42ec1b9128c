-- ---
-- needs:
--   - lib/progress/actors
--   - lib/progress/earlier_run
--   - lib/progress/workflow
--   - lib/util/runs
--   - lib/util/time
--   - lib/util/words
-- public: [run_progress]
-- ---

-- For how long a live run and its sub-workflows have had nothing new. Null if it is not live.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION silence_s(of_run integer) RETURNS float8
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN (
    SELECT greatest(0, extract(EPOCH FROM now() - max(loaded_at)))::float8
    FROM run
    WHERE run_id = any(run_family(of_run))
    HAVING bool_or(state = 'live')
);

-- Whether a live run has been silent for longer than its own pace explains: for half a minute, and
-- for twice its longest task or past the latest end that was expected.
--
-- Arguments:
--   of_run: The run's id.
--   silent_s: For how long it has been silent.
--   latest_eta_s: The high figure of its ETA, if it has one.
CREATE FUNCTION has_gone_quiet(of_run integer, silent_s float8, latest_eta_s float8) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN coalesce(
    silent_s > 30 AND silent_s > coalesce(
        least(latest_eta_s, (SELECT 2 * max(execution_s) FROM attempt WHERE run_id = of_run)), 0
    ),
    FALSE
);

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
--   eta_low_s: A low figure for `eta_s`.
--   eta_high_s: A high one.
--   silent_s: For how long a live run has had nothing new.
--   is_quiet: Whether that is longer than its pace explains.
CREATE FUNCTION run_progress(
    of_run integer, earlier text DEFAULT NULL,
    OUT fraction_done float8, OUT eta_s float8, OUT elapsed_s float8, OUT done bigint,
    OUT total bigint, OUT basis text, OUT reason text, OUT eta_low_s float8,
    OUT eta_high_s float8, OUT silent_s float8, OUT is_quiet boolean
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    family CONSTANT integer[] := run_family(of_run);
    this_run CONSTANT run := (SELECT run FROM run WHERE run_id = of_run);
    entities_held CONSTANT text[] := (SELECT entities FROM run_summary WHERE run_id = of_run);
    unfinished bigint;
BEGIN
    elapsed_s := (
        SELECT max(makespan_s + coalesce(seconds(origin_ns - this_run.origin_ns), 0)) FROM run
        WHERE run_id = of_run OR (run_id = ANY(family) AND this_run.state <> 'complete')
    );
    SELECT sum(succeeded_tasks), nullif(sum(tasks), 0), sum(unfinished_tasks)
    INTO done, total, unfinished
    FROM run_summary WHERE run_id = ANY(family);
    IF total IS NULL THEN
        done := (
            SELECT count(dur_ns) FILTER (WHERE kind = 'span')
                + coalesce(sum(seq) FILTER (WHERE kind = 'span.total'), 0)
            FROM event WHERE run_id = of_run AND kind IN ('span', 'span.total')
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
        basis := 'a replay of what is left';
        SELECT
            sum(done_work_s) / nullif(sum(done_work_s + coalesce(left_work_s, 0)), 0),
            max(least(etas_s[1], etas_s[2])), max(etas_s[2]), max(greatest(etas_s[2], etas_s[3])),
            min(each.reason)
        INTO fraction_done, eta_low_s, eta_s, eta_high_s, reason
        FROM run AS member
        CROSS JOIN workflow_outlook(
            member.run_id, elapsed_s - seconds(member.origin_ns - this_run.origin_ns)
        ) AS each
        WHERE member.run_id = ANY(family);
        fraction_done := coalesce(fraction_done, (total - unfinished)::float8 / total);
        reason := CASE
            WHEN unfinished = 0
                THEN 'every task so far has ended, and the log does not say if more will come'
            WHEN eta_s IS NULL
                THEN coalesce(reason, 'no task has succeeded yet, so there is no time to go by')
        END;
    END IF;
    IF reason IS NOT NULL AND earlier IS NULL THEN
        reason := reason || '; an earlier run can be named to go by';
    END IF;
    -- No method foresees a failure, a straggler or the engine's own exit, which all add time.
    eta_low_s := coalesce(eta_low_s, eta_s / 1.25);
    eta_high_s := 1.4 * coalesce(eta_high_s, eta_s);
    silent_s := silence_s(of_run);
    is_quiet := has_gone_quiet(of_run, silent_s, eta_high_s);
    silent_s := round(silent_s::numeric, 1);
    IF is_quiet OR this_run.notes ? 'follower' THEN
        reason := coalesce(
            this_run.notes ->> 'follower', 'its log has been quiet for ' || time_text(silent_s)
        );
        SELECT NULL, NULL, NULL INTO eta_s, eta_low_s, eta_high_s;
    END IF;
    eta_low_s := round(eta_low_s::numeric, 3);
    eta_high_s := round(eta_high_s::numeric, 3);
    fraction_done := round(fraction_done::numeric, 6);
    eta_s := round(eta_s::numeric, 3);
END
$$;
