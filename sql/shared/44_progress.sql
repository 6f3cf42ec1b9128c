-- How far a run has come, and how long it will take. docs/live.md describes the methods.

CREATE OR REPLACE FUNCTION workflow_outlook(
    of_run integer, OUT done_work_s float8, OUT left_work_s float8, OUT eta_s float8
)
LANGUAGE sql STABLE
AS $$
    WITH own AS MATERIALIZED (
        SELECT
            task_id, coalesce(category, '') AS category, state, task.done_s, ready_s, cores,
            least(prepare_s, ready_s) AS known_s,
            CASE
                WHEN state = 'succeeded' OR attempt.done_s IS NULL
                    THEN coalesce(dispatch_s, start_s)
            END AS from_s,
            coalesce(reported_s, end_s, attempt.done_s) AS to_s
        FROM task
        LEFT JOIN attempt USING (run_id, task_id)
        WHERE run_id = of_run AND role <> 'library' AND coalesce(try, 0) = tries
    ),

    released AS (
        SELECT child_id AS task_id, max(done_s) AS at_s
        FROM edge INNER JOIN own ON parent_id = task_id
        WHERE run_id = of_run
        GROUP BY child_id
    ),

    -- Work holds a slot. A task adds more to a chain: a wait before, even if it need not queue, and
    -- the time after until it is done.
    past AS MATERIALIZED (
        SELECT
            category, to_s - from_s AS work_s,
            greatest(0, from_s - coalesce(at_s, known_s)) AS before_s, done_s - to_s AS after_s
        FROM own LEFT JOIN released USING (task_id)
        WHERE state = 'succeeded' AND from_s IS NOT NULL
    ),

    expected AS MATERIALIZED (
        SELECT
            own.*,
            coalesce(mean.work_s, (SELECT avg(work_s) FROM past)) AS work_s,
            coalesce((SELECT makespan_s FROM run WHERE run_id = of_run) - from_s, 0) AS spent_s,
            coalesce(mean.after_s, (SELECT avg(after_s) FROM past)) + CASE
                WHEN from_s IS NOT NULL THEN 0
                ELSE (SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY before_s) FROM past)
            END AS latency_s
        FROM own
        LEFT JOIN (
            SELECT category, avg(work_s) AS work_s, avg(after_s) AS after_s FROM past GROUP BY 1
        ) AS mean USING (category)
    ),

    ahead AS MATERIALIZED (
        SELECT
            task_id, cores, from_s, to_s, latency_s,
            -- One that is overdue is given half as long again as it is late.
            CASE
                WHEN to_s IS NULL OR from_s IS NULL
                    THEN greatest(work_s - spent_s, (spent_s - work_s) / 2)
                ELSE 0
            END AS work_s
        FROM expected
        WHERE state = 'unfinished' AND work_s IS NOT NULL
    ),

    chain AS (
        SELECT array_agg(parent_id) AS parents, array_agg(child_id) AS children
        FROM edge
        WHERE
            run_id = of_run AND parent_id IN (SELECT task_id FROM ahead)
            AND child_id IN (SELECT task_id FROM ahead)
    ),

    -- The cores that are there now, or where the log does not say, the most that were ever in use.
    slots AS (
        SELECT coalesce(
            (SELECT sum(cores) FROM worker
                WHERE run_id = of_run AND join_s IS NOT NULL AND leave_s IS NULL)
            / nullif((SELECT avg(cores) FROM own WHERE from_s IS NOT NULL), 0),
            (
                SELECT max(running) FROM (
                    SELECT sum(delta) OVER (ORDER BY at_s) AS running
                    FROM (
                        SELECT from_s AS at_s, 1 AS delta FROM own WHERE from_s IS NOT NULL
                        UNION ALL
                        SELECT to_s, -1 FROM own WHERE from_s IS NOT NULL AND to_s IS NOT NULL
                    ) AS change
                ) AS counted
            )
        ) AS slots
    )

    SELECT
        (
            SELECT
                sum(CASE WHEN state <> 'unfinished' OR to_s > from_s THEN work_s ELSE spent_s END)
            FROM expected
            WHERE work_s IS NOT NULL
        ),
        sum(work_s),
        CASE WHEN count(*) > 0 THEN greatest(
            sum(work_s) / (SELECT greatest(1, slots) FROM slots),
            longest_chain(
                array_agg(task_id),
                array_agg(work_s + coalesce(latency_s, 0)),
                (SELECT parents FROM chain), (SELECT children FROM chain)
            )
        ) END
    FROM ahead
$$;
COMMENT ON FUNCTION workflow_outlook IS 'Internal to run_progress.';

-- A program that keeps a queue filled has shown only a sliver of its work at any moment.
CREATE OR REPLACE FUNCTION is_being_fed(of_run integer) RETURNS boolean
LANGUAGE sql STABLE
RETURN (
    SELECT
        avg((ready_s > (SELECT min(done_s) FROM task WHERE run_id = of_run))::integer) > 0.75
        AND count(*) FILTER (
            WHERE ready_s > 0.9 * (SELECT makespan_s FROM run WHERE run_id = of_run)
        ) >= 10
    FROM attempt INNER JOIN task USING (run_id, task_id)
    WHERE run_id = of_run AND try = 1 AND role = 'user'
);
COMMENT ON FUNCTION is_being_fed IS 'Internal to run_progress.';

CREATE OR REPLACE FUNCTION actor_outlook(
    of_run integer, OUT fraction_done float8, OUT eta_s float8, OUT reason text
)
LANGUAGE sql STABLE
AS $$
    WITH fired AS MATERIALIZED (
        SELECT worker AS actor_id, count(dur_ns) AS done, min(time_ns) AS first_ns FROM event
        WHERE run_id = of_run AND kind = 'span'
        GROUP BY worker
    ),

    actor AS MATERIALIZED (
        SELECT repetitions AS q, done,
            (attrs -> 'firing_limit')::numeric / repetitions AS iterations
        FROM repetitions(of_run)
        INNER JOIN fired USING (actor_id)
        INNER JOIN worker ON run_id = of_run AND worker_id = actor_id
    ),

    known AS (
        SELECT
            (info ->> 'iterations')::numeric AS iterations,
            makespan_s - seconds((SELECT min(first_ns) FROM fired) - origin_ns) AS elapsed_s
        FROM run WHERE run_id = of_run
    ),

    -- Sources run ahead in a process network, so there the actor that is furthest behind counts.
    measured AS (
        SELECT
            count(*) > 0 AS has_rates,
            CASE
                WHEN (SELECT iterations FROM known) IS NULL THEN min(done / q) / min(iterations)
                ELSE sum(done) / (sum(q) * least((SELECT iterations FROM known), min(iterations)))
            END::float8 AS fraction
        FROM actor
    )

    SELECT
        CASE WHEN fraction > 1 THEN 1 ELSE fraction END,
        CASE WHEN fraction > 0
            THEN (SELECT elapsed_s FROM known) * greatest(0, 1 - fraction) / fraction END,
        CASE
            WHEN NOT has_rates THEN 'not every actor has fired yet, or their token rates vary'
            WHEN fraction IS NULL
                THEN 'neither the director''s iterations nor a source''s firingCountLimit is set'
        END
    FROM measured
$$;
COMMENT ON FUNCTION actor_outlook IS 'Internal to run_progress.';

CREATE OR REPLACE FUNCTION milestones(of_run integer) RETURNS SETOF double precision
LANGUAGE plpgsql STABLE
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
COMMENT ON FUNCTION milestones IS
'When each task of a run and its sub-workflows succeeded, or if it has none, each activity ended.';

CREATE OR REPLACE FUNCTION outlook_like(
    of_run integer, earlier text, OUT fraction_done float8, OUT eta_s float8, OUT reason text
)
LANGUAGE plpgsql STABLE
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
COMMENT ON FUNCTION outlook_like IS 'Internal to run_progress.';

CREATE OR REPLACE FUNCTION run_progress(
    of_run integer, earlier text DEFAULT NULL,
    OUT fraction_done float8, OUT eta_s float8, OUT elapsed_s float8, OUT done bigint,
    OUT total bigint, OUT basis text, OUT reason text
)
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    family CONSTANT integer[] := run_family(of_run);
    own CONSTANT run := (SELECT run FROM run WHERE run_id = of_run);
    has CONSTANT text[] := (SELECT entities FROM run_summary WHERE run_id = of_run);
    unfinished bigint;
BEGIN
    elapsed_s := own.makespan_s;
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

    IF own.state = 'complete' THEN
        basis := 'it has ended';
        eta_s := 0;
        fraction_done := coalesce((total - unfinished)::float8 / total, 1);
    ELSIF earlier IS NOT NULL THEN
        basis := 'the earlier run ' || earlier;
        SELECT * INTO fraction_done, eta_s, reason FROM outlook_like(of_run, earlier);
    ELSIF 'firing' = ANY(has) THEN
        basis := 'the repetition vector';
        SELECT * INTO fraction_done, eta_s, reason FROM actor_outlook(of_run);
    ELSIF total IS NULL OR 'stage' = ANY(has) THEN
        total := NULL;
        reason := 'the log does not say what is still to come';
    ELSIF own.info ? 'submitted_by' AND is_being_fed(of_run) THEN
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
COMMENT ON FUNCTION run_progress IS 'The row of the report `progress`.';
