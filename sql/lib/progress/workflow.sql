-- ---
-- needs: [entities/attempt_stay, entities/task_release, entities/task_role, lib/graph/schedule]
-- ---

-- How far a run has come, and how long it will take. docs/guides/live.md describes the methods.

-- How far a workflow has come, by its graph and the mean time of each category.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   done_work_s: The work that is done, in seconds on one slot.
--   left_work_s: The work that is expected still.
--   eta_s: The time that it is expected to need still.
CREATE FUNCTION workflow_outlook(
    of_run integer, OUT done_work_s float8, OUT left_work_s float8, OUT eta_s float8
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH latest_try AS MATERIALIZED (
        SELECT
            task_id,
            coalesce(category, '') AS category,
            state,
            task.done_s,
            ready_s,
            cores,
            least(prepare_s, ready_s) AS known_s,
            CASE
                WHEN state = 'succeeded' OR attempt.done_s IS NULL
                    THEN arrived_s(attempt)
            END AS from_s,
            left_s(attempt) AS to_s
        FROM task
        LEFT JOIN attempt USING (run_id, task_id)
        WHERE run_id = of_run AND is_work(role) AND coalesce(try, 0) = tries
    ),

    -- Work holds a slot. A task adds more to a chain: a wait before, even if it need not queue, and
    -- the time after until it is done.
    past AS MATERIALIZED (
        SELECT
            category,
            to_s - from_s AS work_s,
            greatest(0, from_s - coalesce(released_s, known_s)) AS before_s,
            done_s - to_s AS after_s
        FROM latest_try
        LEFT JOIN task_release
            ON task_release.run_id = of_run AND latest_try.task_id = task_release.task_id
        WHERE state = 'succeeded' AND from_s IS NOT NULL
    ),

    expected AS MATERIALIZED (
        SELECT
            latest_try.*,
            coalesce(mean.work_s, (SELECT avg(work_s) FROM past)) AS work_s,
            coalesce((SELECT makespan_s FROM run WHERE run_id = of_run) - from_s, 0) AS spent_s,
            coalesce(mean.after_s, (SELECT avg(after_s) FROM past)) + CASE
                WHEN from_s IS NOT NULL THEN 0
                ELSE (SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY before_s) FROM past)
            END AS latency_s
        FROM latest_try
        LEFT JOIN (
            SELECT
                category,
                avg(work_s) AS work_s,
                avg(after_s) AS after_s
            FROM past GROUP BY 1
        ) AS mean USING (category)
    ),

    ahead AS MATERIALIZED (
        SELECT
            task_id,
            cores,
            from_s,
            to_s,
            latency_s,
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
        SELECT
            array_agg(parent_id) AS parents,
            array_agg(child_id) AS children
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
            / nullif((SELECT avg(cores) FROM latest_try WHERE from_s IS NOT NULL), 0),
            (
                SELECT max(running) FROM (
                    SELECT sum(delta) OVER (ORDER BY at_s) AS running
                    FROM (
                        SELECT
                            from_s AS at_s,
                            1 AS delta
                        FROM latest_try WHERE from_s IS NOT NULL
                        UNION ALL
                        SELECT
                            to_s,
                            -1
                        FROM latest_try WHERE from_s IS NOT NULL AND to_s IS NOT NULL
                    ) AS change
                ) AS counted
            )
        ) AS slots
    )

    SELECT
        (
            SELECT sum(CASE WHEN state != 'unfinished' OR to_s > from_s THEN work_s ELSE spent_s END)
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
    FROM ahead;
END;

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
