-- ---
-- needs:
--   - entities/attempt_cause
--   - entities/attempt_stay
--   - entities/task_role
--   - lib/path/critical_phases
--   - lib/replay/cores
--   - lib/util/time
-- guarded: [setbacks]
-- ---

-- The attempts of one run that failed, were lost or repeated lost work.
--
-- Arguments:
--   of_run: The run's id.
--
-- Its columns are those of the view `setback`.
CREATE FUNCTION setbacks(of_run integer)
RETURNS TABLE (
    task_id integer, try integer, task text, host text, kind text, is_recovery boolean,
    is_final boolean, cause text, lost_s float8, wait_s float8, path_s float8, share_s float8
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH troubled AS MATERIALIZED (
        SELECT
            task_id,
            try,
            kind,
            coalesce(
                cause, CASE WHEN reason = upper(reason) THEN lower(replace(reason, '_', ' ')) END,
                reason
            ) AS cause,
            lost_s
        FROM attempt_cause
        WHERE run_id = of_run AND (
            SELECT failed_attempts > 0 OR 'step' = any(entities)
            FROM run_summary WHERE run_id = of_run
        )
    ),

    -- By these, a few rows are read of a large run's attempts and tasks.
    concerned AS MATERIALIZED (
        SELECT task_id FROM troubled
        UNION
        SELECT task_id FROM task WHERE run_id = of_run AND role = 'recovery'
    ),

    their_attempt AS MATERIALIZED (
        SELECT
            *,
            held_cores(attempt) AS held_cores,
            arrived_s(attempt) AS arrived_s
        FROM attempt
        WHERE run_id = of_run AND task_id = any(array(SELECT task_id FROM concerned))
    ),

    setback_attempt AS MATERIALIZED (
        SELECT
            task_id,
            try,
            task.name AS task,
            role,
            tries,
            state,
            outcome,
            worker_id,
            attempt.done_s,
            attempt.attrs ->> 'site' AS site,
            held_cores AS cores,
            coalesce(kind, (
                SELECT CASE WHEN lost_workers > 0 THEN 'lost_worker' ELSE 'failure' END
                FROM run_summary WHERE run_id = of_run
            )) AS kind,
            cause || CASE
                WHEN cause IN ('nonzero exit', 'failed')
                    THEN coalesce(' ' || nullif(exit_code, 0), '')
                ELSE ''
            END AS cause,
            coalesce(lost_s, elapsed(dispatch_s, attempt.done_s), 0) AS lost_s
        FROM their_attempt AS attempt
        INNER JOIN task USING (run_id, task_id)
        LEFT JOIN troubled USING (task_id, try)
        WHERE run_id = of_run AND is_work(role) AND (kind IS NOT NULL OR role = 'recovery')
            AND task.task_id = any(array(SELECT task_id FROM concerned))
    ),

    -- The wait for a retry is owed to the try before it.
    on_path AS (
        SELECT
            task_id,
            unnest(ARRAY[try - 1, try]) AS try,
            unnest(ARRAY[waited_s, duration_s - waited_s]) AS duration_s
        FROM (
            SELECT
                task_id,
                try,
                duration_s,
                CASE
                    WHEN try = 1 THEN 0
                    ELSE greatest(0, least(path.end_s, dispatch_s) - path.start_s)
                END AS waited_s
            FROM critical_phases(of_run, with_lulls => FALSE) AS path
            INNER JOIN attempt USING (task_id, try)
            WHERE run_id = of_run AND phase IN ('lost to a failed attempt', 'recovery')
        ) AS lost
    )

    SELECT
        setback_attempt.task_id,
        setback_attempt.try,
        task,
        coalesce(worker.host, worker.name, site),
        kind,
        role = 'recovery',
        setback_attempt.try = tries AND state = 'failed',
        cause,
        lost_s,
        elapsed(setback_attempt.done_s, retry.arrived_s),
        coalesce(path_s, 0),
        lost_s * setback_attempt.cores / (SELECT usual_cores(of_run))
    FROM setback_attempt
    LEFT JOIN their_attempt AS retry
        ON retry.run_id = of_run AND setback_attempt.task_id = retry.task_id
            AND setback_attempt.try + 1 = retry.try
    LEFT JOIN worker ON worker.run_id = of_run AND setback_attempt.worker_id = worker.worker_id
    LEFT JOIN (
        SELECT
            task_id,
            try,
            elapsed(0, sum(duration_s)) AS path_s
        FROM on_path GROUP BY 1, 2
    ) AS summed ON setback_attempt.task_id = summed.task_id AND setback_attempt.try = summed.try
    WHERE EXISTS (SELECT FROM setback_attempt);
END;
