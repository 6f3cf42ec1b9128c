-- ---
-- needs:
--   - entities/attempt_stay
--   - entities/task_role
--   - lib/graph/schedule
--   - lib/progress/forecast
--   - lib/progress/open_work
--   - lib/replay/exact
--   - lib/replay/model
--   - lib/replay/types
--   - lib/util/runs
--   - lib/util/thresholds
-- guarded: [workflow_outlook]
-- ---

-- How far a run has come, and how long it will take. docs/guides/live.md describes the methods.

-- The longer of the longest chain that is left, and the work that is left over the slots. It stands
-- in for a replay where that would take too long.
--
-- Arguments:
--   of_run: The run's id.
--   open: The tasks that are left.
--   figure: Which of their `left_s` to take: 1, 2 or 3.
CREATE FUNCTION rough_eta(of_run integer, open open_task[], figure integer) RETURNS float8
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH ahead AS MATERIALIZED (
        SELECT
            task_id,
            left_s[figure] + held_s AS work_s,
            latency_s
        FROM unnest(open)
    ),

    chain AS MATERIALIZED (
        SELECT
            array_agg(parent_id) AS parents,
            array_agg(child_id) AS children
        FROM edge
        WHERE
            run_id = of_run AND parent_id IN (SELECT task_id FROM ahead)
            AND child_id IN (SELECT task_id FROM ahead)
    ),

    -- The engine may be what limits the run, so no slot is taken to be fuller than it has been.
    filled AS (
        SELECT sum(coalesce(left_s(attempt), (SELECT makespan_of(of_run))) - arrived_s(attempt))
            / nullif((SELECT makespan_of(of_run)) - min(arrived_s(attempt)), 0) AS slots
        FROM attempt INNER JOIN task USING (run_id, task_id)
        WHERE run_id = of_run AND is_work(role)
    )

    SELECT greatest(
        sum(work_s) / CASE
            WHEN figure = 1 THEN most_at_once(of_run) ELSE (SELECT nullif(slots, 0) FROM filled)
        END,
        longest_chain(
            array_agg(task_id), array_agg(work_s + coalesce(latency_s, 0)),
            (SELECT parents FROM chain), (SELECT children FROM chain)
        )
    )
    FROM ahead;
END;

-- How far a workflow has come, by a replay of what is left.
--
-- Arguments:
--   of_run: The run's id.
--   now_s: The time to count from.
--
-- Columns:
--   done_work_s: The work that is done, in seconds on one slot.
--   left_work_s: The work that is expected still.
--   etas_s: A low, the expected and a high figure for the time that it needs still.
--   reason: Why those are null, if it has tasks left.
CREATE FUNCTION workflow_outlook(
    of_run integer, now_s float8,
    OUT done_work_s float8, OUT left_work_s float8, OUT etas_s float8[], OUT reason text
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    open CONSTANT open_task[] := ARRAY(SELECT each FROM open_tasks(of_run, now_s) AS each);
    -- There are three replays, and each task may be two attempts.
    is_exact CONSTANT boolean := (
        SELECT
            tasks <= threshold('most_exact_attempts') / 2
            AND (SELECT count(*) FROM edge WHERE run_id = of_run) <= 10 * threshold('most_exact_attempts')
        FROM run_summary WHERE run_id = of_run
    );
    past replay_model;
BEGIN
    SELECT sum(left_s[2]), coalesce(sum(spent_s), 0) INTO left_work_s, done_work_s FROM unnest(open);
    done_work_s := done_work_s + (
        SELECT sum(execution_s) FROM attempt INNER JOIN task USING (run_id, task_id)
        WHERE run_id = of_run AND outcome = 'succeeded' AND is_work(role)
    );
    IF open = '{}' THEN
        RETURN;
    ELSIF NOT is_exact THEN
        etas_s := ARRAY(SELECT rough_eta(of_run, open, figure) FROM generate_series(1, 3) AS figure);
        RETURN;
    END IF;
    past := model_of(of_run);
    IF present_workers(of_run, past) = '{}' THEN
        reason := 'no worker is connected';
        RETURN;
    END IF;
    etas_s := ARRAY(
        SELECT replay_exactly(forecast_model(of_run, past, open, figure), NULL)
        FROM generate_series(1, 3) AS figure
    );
    reason := CASE WHEN etas_s[2] IS NULL THEN 'some tasks fit on no worker that is connected' END;
END
$$;

-- Whether a run's program is still keeping a queue filled. If so, the log has shown only a small
-- part of its work.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION is_being_fed(of_run integer) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN (
    SELECT avg((ready_s > (SELECT min(done_s) FROM task WHERE run_id = of_run))::integer) > 0.75
        AND count(*) FILTER (
            WHERE ready_s > 0.9 * (SELECT makespan_s FROM run WHERE run_id = of_run)
        ) >= 10
    FROM attempt INNER JOIN task USING (run_id, task_id)
    WHERE run_id = of_run AND try = 1 AND role = 'user'
);
