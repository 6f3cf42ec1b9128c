-- ---
-- needs: [entities/attempt_stay, entities/task_release, entities/task_role]
-- ---

-- What a workflow has still to do, and how long each piece is expected to take.

-- A task that has not ended.
CREATE TYPE open_task AS (
    task_id integer,
    try integer,        -- its open attempt, if it has one
    ordinal bigint,
    category text,
    is_sent boolean,
    is_call boolean,
    request jsonb,
    spent_s float8,     -- in its body so far
    left_s float8[],    -- in its body: a low, the expected and a high figure
    held_s float8,      -- for how much longer than that it will hold its slot
    latency_s float8    -- what it adds to a chain while it holds none
);

-- A low, the expected and a high figure for the time that a task has still to run.
--
-- Arguments:
--   spent_s: How long it has run.
--   longer_s: The mean time of the like tasks that took longer than that. Null if none did.
--   spread: The relative error of that mean, as a guess at this task's time.
CREATE FUNCTION time_left(spent_s float8, longer_s float8, spread float8) RETURNS float8[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    -- It has outlasted all that it could be compared with, and so is its own only measure.
    WHEN longer_s IS NULL THEN ARRAY[0, spent_s / 2, 2 * spent_s]
    ELSE ARRAY[
        greatest(0, longer_s / (1 + spread) - spent_s), longer_s - spent_s,
        longer_s * (1 + spread) - spent_s
    ]
    END;

-- The tasks of a run that have not ended. There are none to give until one has succeeded.
--
-- Arguments:
--   of_run: The run's id.
--   now_s: The time to count from.
CREATE FUNCTION open_tasks(of_run integer, now_s float8) RETURNS SETOF open_task
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH latest_try AS MATERIALIZED (
        SELECT
            task_id,
            ordinal,
            coalesce(category, '') AS category,
            state,
            task.done_s,
            request,
            coalesce(cores = 0, FALSE) AS is_call,
            least(prepare_s, ready_s) AS known_s,
            CASE WHEN attempt.done_s IS NULL THEN try END AS open_try,
            CASE WHEN state = 'succeeded' OR attempt.done_s IS NULL THEN arrived_s(attempt) END
            AS from_s,
            coalesce(start_s, sent_s, dispatch_s) AS start_s,
            coalesce(end_s, left_s(attempt)) AS end_s,
            left_s(attempt) AS to_s
        FROM task
        LEFT JOIN attempt USING (run_id, task_id)
        WHERE run_id = of_run AND is_work(role) AND coalesce(try, 0) = tries
    ),

    past AS MATERIALIZED (
        SELECT
            category,
            end_s - start_s AS run_s,
            (to_s - from_s) - (end_s - start_s) AS held_s,
            greatest(0, from_s - coalesce(released_s, known_s)) AS before_s,
            done_s - to_s AS after_s
        FROM latest_try
        LEFT JOIN task_release
            ON task_release.run_id = of_run AND latest_try.task_id = task_release.task_id
        WHERE state = 'succeeded' AND from_s IS NOT NULL AND end_s >= start_s
    ),

    -- By category, and with a null one, over all. `longer` has the mean of each time and those above.
    usual AS MATERIALIZED (
        SELECT
            category,
            array_agg(run_s ORDER BY run_s) AS times,
            array_agg(longer_s ORDER BY run_s) AS longer,
            count(*) AS tasks,
            coalesce(stddev_samp(run_s) / nullif(avg(run_s), 0), 0.3) AS variation,
            percentile_cont(0.5) WITHIN GROUP (ORDER BY held_s) AS held_s,
            avg(after_s) AS after_s
        FROM (
            SELECT
                *,
                avg(run_s) OVER (PARTITION BY category ORDER BY run_s DESC) AS longer_s
            FROM (
                SELECT
                    unnest(ARRAY[category, NULL]) AS category,
                    run_s,
                    held_s,
                    after_s
                FROM past
            ) AS twice
        ) AS averaged
        GROUP BY category
    ),

    open AS (
        SELECT
            *,
            CASE WHEN from_s IS NULL THEN 0 ELSE greatest(0, now_s - start_s) END AS spent_s,
            CASE WHEN category IN (SELECT category FROM usual) THEN category END AS like_category,
            count(*) OVER (PARTITION BY category) AS alike
        FROM latest_try
        WHERE state = 'unfinished'
    )

    SELECT
        task_id,
        open_try,
        ordinal,
        open.category,
        from_s IS NOT NULL,
        is_call,
        request,
        spent_s,
        CASE
            WHEN from_s IS NOT NULL AND end_s IS NOT NULL THEN '{0, 0, 0}'
            ELSE time_left(
                spent_s,
                longer[CASE WHEN spent_s > 0 THEN width_bucket(spent_s, times) ELSE 0 END + 1],
                CASE
                    -- Other categories say little about one that has not run.
                    WHEN like_category IS NULL THEN 2
                    -- The first to end are the quick ones, so no mean is taken to be exact.
                    ELSE 0.15 + variation * sqrt(1.0 / tasks + 1.0 / alike)
                END
            )
        END,
        CASE WHEN from_s IS NULL THEN usual.held_s ELSE 0 END,
        CASE
            WHEN from_s IS NULL
                THEN after_s + (SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY before_s) FROM past)
            ELSE greatest(0, after_s - coalesce(now_s - to_s, 0))
        END
    FROM open
    INNER JOIN usual ON
        coalesce(like_category, '') = coalesce(usual.category, '')
        AND (like_category IS NULL) = (usual.category IS NULL);
END;

-- How many attempts a run has had on workers at once, at the most.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION most_at_once(of_run integer) RETURNS bigint
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT greatest(1, max(running))
    FROM (
        SELECT sum(step) OVER (ORDER BY at_s) AS running
        FROM (
            SELECT
                unnest(ARRAY[arrived_s(attempt), coalesce(left_s(attempt), 'infinity')]) AS at_s,
                unnest(ARRAY[1, -1]) AS step
            FROM attempt INNER JOIN task USING (run_id, task_id)
            WHERE run_id = of_run AND is_work(role) AND arrived_s(attempt) IS NOT NULL
        ) AS change
    ) AS counted;
END;
