-- ---
-- needs:
--   - entities/attempt_cause
--   - entities/task_role
--   - entities/transfer
--   - lib/util/thresholds
--   - lib/util/time
-- guarded: [resubmitted_tasks]
-- ---

-- The failed tasks that the program submitted again as new ones, which then succeeded. No log says
-- so. A new task of the same category is taken for a repeat if it came after the failure, and
-- either has the same command as no earlier success had, or came at once when tasks of that
-- category did not usually follow a success.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   task_id: The task that failed.
CREATE FUNCTION resubmitted_tasks(of_run integer) RETURNS TABLE (task_id integer)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH users_task AS NOT MATERIALIZED (
        SELECT
            task_id,
            category,
            command,
            state,
            ready_s,
            task.done_s
        FROM task
        INNER JOIN attempt USING (run_id, task_id)
        WHERE
            run_id = of_run AND try = 1 AND role = 'user' AND (
                SELECT failed_tasks > 0 AND info ? 'submitted_by'
                FROM run INNER JOIN run_summary USING (run_id)
                WHERE run_id = of_run
            )
    ),

    failure AS MATERIALIZED (
        SELECT * FROM users_task WHERE state = 'failed'
    ),

    command_success AS (
        SELECT
            category,
            command,
            min(ready_s) AS first_ready_s
        FROM users_task
        WHERE state = 'succeeded' AND command IN (SELECT command FROM failure)
        GROUP BY category, command
    ),

    -- Each ending, with whether the next thing that happened was a submission of its category.
    ending AS (
        SELECT *
        FROM (
            SELECT
                *,
                coalesce(lead(CASE WHEN state IS NULL THEN category END) OVER in_order = category,
                    FALSE)
                AS is_followed
            FROM (
                SELECT
                    task_id,
                    category,
                    ready_s,
                    unnest(ARRAY[state, NULL]) AS state,
                    unnest(ARRAY[2 * nanoseconds(done_s), 2 * nanoseconds(ready_s) + 1]) AS turn
                FROM users_task
            ) AS moment
            WINDOW in_order AS (ORDER BY turn)
        ) AS sequenced
        WHERE state IS NOT NULL
    ),

    habit AS (
        SELECT
            category,
            avg(is_followed::integer) FILTER (WHERE state = 'succeeded') AS share_followed,
            max(ready_s) FILTER (WHERE state = 'succeeded') AS last_success_ready_s,
            array_agg(task_id) FILTER (WHERE state = 'failed' AND is_followed) AS followed_failures
        FROM ending
        GROUP BY category, NULL::xid
    )

    SELECT task_id
    FROM failure
    INNER JOIN command_success USING (category, command)
    WHERE first_ready_s >= done_s
    UNION
    SELECT task_id
    FROM (
        SELECT
            last_success_ready_s,
            unnest(followed_failures) AS task_id
        FROM habit
        WHERE share_followed < 0.1
    ) AS followed
    INNER JOIN failure USING (task_id)
    WHERE last_success_ready_s >= done_s;
END;

-- Whether a run failed. It did not if the program submitted every failed task again, with success.
--
-- Arguments:
--   of_run: The run's id.
--   resubmitted: The number of resubmitted_tasks(), if that is at hand.
CREATE FUNCTION has_failed(of_run integer, resubmitted bigint DEFAULT NULL) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN (
    SELECT CASE
        WHEN outcome IS DISTINCT FROM 'failed' THEN FALSE
        ELSE
            failed_tasks = 0
            OR failed_tasks
            > coalesce(resubmitted, (SELECT count(*) FROM resubmitted_tasks(of_run)))
        END
    FROM run
    INNER JOIN run_summary USING (run_id)
    WHERE run_id = of_run
);

-- The finding that tells of a kind of setback.
--
-- Arguments:
--   kind: The `kind` of a row of `setback` or `attempt_cause`.
CREATE FUNCTION setback_finding(kind text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE kind
    WHEN 'lost_worker' THEN 'lost_workers'
    WHEN 'transfer' THEN 'failed_transfers'
    WHEN 'hold' THEN 'held_jobs'
    WHEN 'failure' THEN 'failed_work'
    END;

-- The attempts that a run without failures would not have needed.
--
-- Arguments:
--   of_run: The run's id.
--   resubmitted: The tasks of resubmitted_tasks().
--
-- Columns:
--   task_id: The task.
--   try: The number of the attempt, from 1.
--   finding: The finding that tells of it.
CREATE FUNCTION wasted_attempts(of_run integer, resubmitted integer[])
RETURNS TABLE (task_id integer, try integer, finding text)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH totals AS MATERIALIZED (SELECT * FROM run_summary WHERE run_id = of_run),

    -- A copy that fails because its source is gone is a part of that loss.
    cut_off AS (
        SELECT
            attempt.task_id,
            attempt.try
        FROM transfer
        INNER JOIN worker AS source ON source.run_id = of_run AND from_worker_id = source.worker_id
        INNER JOIN attempt ON attempt.run_id = of_run AND to_worker_id = attempt.worker_id
        WHERE
            transfer.run_id = of_run AND error IS NOT NULL AND outcome = 'failed'
            AND leave_reason = 'lost' AND (SELECT lost_workers > 0 FROM totals)
            AND transfer.end_s BETWEEN dispatch_s - 0.01 AND attempt.done_s
            AND transfer.end_s >= leave_s - threshold('longest_reaction_s')
    )

    SELECT
        task_id,
        try,
        CASE
            WHEN kind = 'transfer' AND (task_id, try) IN (SELECT * FROM cut_off) THEN 'lost_workers'
            ELSE setback_finding(kind)
        END
    FROM attempt_cause
    INNER JOIN task USING (run_id, task_id)
    WHERE
        run_id = of_run AND is_users_task(role) AND (SELECT failed_attempts > 0 FROM totals)
        AND (try < tries OR task_id IN (SELECT unnest(resubmitted)))
    UNION ALL
    SELECT
        task_id,
        try,
        (SELECT CASE WHEN lost_workers > 0 THEN 'lost_workers' ELSE 'failed_work' END FROM totals)
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    WHERE run_id = of_run AND role = 'recovery' AND (SELECT recovery_tasks > 0 FROM totals);
END;
