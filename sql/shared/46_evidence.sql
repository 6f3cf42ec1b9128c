-- What several findings go by.

CREATE OR REPLACE FUNCTION makespan_of(of_run integer) RETURNS double precision
LANGUAGE sql STABLE
RETURN (SELECT makespan_s FROM run WHERE run_id = of_run);
COMMENT ON FUNCTION makespan_of IS 'A run''s `makespan_s`.';

CREATE OR REPLACE FUNCTION setbacks(of_run integer)
RETURNS TABLE (
    task_id integer, try integer, task text, host text, kind text, is_recovery boolean,
    is_final boolean, cause text, lost_s float8, wait_s float8, path_s float8, share_s float8
)
LANGUAGE sql STABLE
AS $$
    WITH troubled AS MATERIALIZED (
        SELECT
            task_id, try, kind, coalesce(cause, lower(replace(reason, '_', ' '))) AS cause, lost_s
        FROM attempt_cause
        WHERE run_id = of_run AND (
            SELECT failed_attempts > 0 OR 'step' = ANY(entities)
            FROM run_summary WHERE run_id = of_run
        )
    ),

    own AS MATERIALIZED (
        SELECT
            task_id, try, task.name AS task, role, tries, state, outcome, worker_id, attempt.done_s,
            attempt.attrs ->> 'site' AS site, coalesce(nullif(cores, 0), 1) AS cores,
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
        FROM attempt
        INNER JOIN task USING (run_id, task_id)
        LEFT JOIN troubled USING (task_id, try)
        WHERE run_id = of_run AND role <> 'library' AND (kind IS NOT NULL OR role = 'recovery')
            AND (
                EXISTS (SELECT FROM troubled)
                OR (SELECT recovery_tasks > 0 FROM run_summary WHERE run_id = of_run)
            )
    ),

    -- The wait for a retry is owed to the try before it.
    on_path AS (
        SELECT task_id, unnest(ARRAY[try - 1, try]) AS try,
            unnest(ARRAY[waited_s, duration_s - waited_s]) AS duration_s
        FROM (
            SELECT task_id, try, duration_s, CASE
                WHEN try = 1 THEN 0
                ELSE greatest(0, least(path.end_s, dispatch_s) - path.start_s)
            END AS waited_s
            FROM critical_phases(of_run) AS path
            INNER JOIN attempt USING (task_id, try)
            WHERE run_id = of_run AND phase IN ('lost to a failed attempt', 'recovery')
        ) AS lost
    )

    SELECT
        own.task_id, own.try, task, coalesce(worker.host, worker.name, site), kind,
        role = 'recovery', own.try = tries AND state = 'failed', cause, lost_s,
        elapsed(own.done_s, coalesce(retry.dispatch_s, retry.start_s)),
        coalesce(path_s, 0), lost_s * own.cores / (SELECT usual_cores(of_run))
    FROM own
    LEFT JOIN attempt AS retry
        ON retry.run_id = of_run AND own.task_id = retry.task_id AND own.try + 1 = retry.try
    LEFT JOIN worker ON worker.run_id = of_run AND own.worker_id = worker.worker_id
    LEFT JOIN (
        SELECT task_id, try, elapsed(0, sum(duration_s)) AS path_s FROM on_path GROUP BY 1, 2
    ) AS summed ON own.task_id = summed.task_id AND own.try = summed.try
    WHERE EXISTS (SELECT FROM own)
$$;
COMMENT ON FUNCTION setbacks IS 'Internal to the view setback.';

CREATE OR REPLACE VIEW setback AS
SELECT run_id, (each).* FROM (SELECT run_id, setbacks(run_id) AS each FROM run) AS listed;
COMMENT ON VIEW setback IS
'One row per attempt in which something went wrong or that made a lost file again, with what it '
'cost. Filter it by `run_id`.';
COMMENT ON COLUMN setback.run_id IS 'The run.';
COMMENT ON COLUMN setback.task_id IS 'The task.';
COMMENT ON COLUMN setback.try IS 'The attempt.';
COMMENT ON COLUMN setback.task IS 'The task''s name.';
COMMENT ON COLUMN setback.host IS 'Where it ran, or failing that, the site that it was sent to.';
COMMENT ON COLUMN setback.kind IS
'As in `attempt_cause`. A recovery counts under `lost_worker` if the run lost any.';
COMMENT ON COLUMN setback.is_recovery IS 'Whether it is of a recovery task.';
COMMENT ON COLUMN setback.is_final IS 'Whether the task failed with it for good.';
COMMENT ON COLUMN setback.cause IS 'What went wrong, in words.';
COMMENT ON COLUMN setback.lost_s IS 'As in `attempt_cause`.';
COMMENT ON COLUMN setback.wait_s IS 'From its end until the next try was dispatched.';
COMMENT ON COLUMN setback.path_s IS 'What it and that wait took of the critical path.';
COMMENT ON COLUMN setback.share_s IS 'Its core-seconds over the run''s `usual_cores`.';

CREATE OR REPLACE FUNCTION core_uses(of_run integer)
RETURNS TABLE (start_s float8, duration_s float8, cores float8, busy float8, waiting float8)
LANGUAGE sql STABLE
AS $$
    WITH released AS (
        SELECT child_id AS task_id, max(done_s) AS released_s
        FROM edge INNER JOIN task ON task.run_id = of_run AND parent_id = task_id
        WHERE edge.run_id = of_run
        GROUP BY child_id
    ),

    sent AS MATERIALIZED (
        SELECT
            coalesce(nullif(cores, 0), 1) AS cores, dispatch_s,
            CASE WHEN try = 1 THEN greatest(ready_s, released_s) END AS runnable_s,
            least(reported_s, abort_s, attempt.done_s) AS left_s
        FROM attempt
        INNER JOIN task USING (run_id, task_id)
        LEFT JOIN released USING (task_id)
        WHERE run_id = of_run AND dispatch_s IS NOT NULL AND role <> 'library'
    ),

    offered AS MATERIALIZED (
        SELECT * FROM worker WHERE run_id = of_run AND join_s IS NOT NULL AND cores > 0
    ),

    change AS (
        SELECT join_s AS at_s, cores, 0::float8 AS busy, 0::float8 AS waiting FROM offered
        UNION ALL
        SELECT leave_s, -cores, 0, 0 FROM offered WHERE leave_s IS NOT NULL
        UNION ALL
        SELECT runnable_s, 0, 0, cores FROM sent WHERE runnable_s < dispatch_s
        UNION ALL
        SELECT dispatch_s, 0, cores, CASE WHEN runnable_s < dispatch_s THEN -cores ELSE 0 END
        FROM sent
        UNION ALL
        SELECT left_s, 0, -cores, 0 FROM sent WHERE left_s IS NOT NULL
    )

    SELECT * FROM (
        SELECT
            at_s, coalesce(lead(at_s) OVER onward, (SELECT makespan_of(of_run))) - at_s AS length_s,
            sum(cores) OVER onward, sum(busy) OVER onward, sum(waiting) OVER onward
        FROM change
        WINDOW onward AS (ORDER BY at_s ROWS UNBOUNDED PRECEDING)
    ) AS level
    WHERE length_s > 0 AND EXISTS (SELECT FROM offered)
$$;
COMMENT ON FUNCTION core_uses IS 'Internal to the view core_use.';

CREATE OR REPLACE VIEW core_use AS
SELECT run_id, (each).* FROM (SELECT run_id, core_uses(run_id) AS each FROM run) AS listed;
COMMENT ON VIEW core_use IS
'One row per stretch in which these numbers hold. Empty where the logs do not say when workers '
'join, and with how many cores. Filter it by `run_id`.';
COMMENT ON COLUMN core_use.run_id IS 'The run.';
COMMENT ON COLUMN core_use.start_s IS 'When it began.';
COMMENT ON COLUMN core_use.duration_s IS 'Its length.';
COMMENT ON COLUMN core_use.cores IS 'Of the workers that are connected.';
COMMENT ON COLUMN core_use.busy IS 'Held by attempts.';
COMMENT ON COLUMN core_use.waiting IS
'Wanted by first tries that are submitted, have all their parents done, and will be dispatched.';

CREATE OR REPLACE FUNCTION path_stragglers(of_run integer)
RETURNS TABLE (
    task_id integer, task text, category text, stage_id integer, host text, peers bigint,
    execution_s float8, median_s float8, excess_s float8
)
LANGUAGE sql STABLE
AS $$
    WITH ran AS MATERIALIZED (
        SELECT task_id, try, name, category, stage_id, worker_id, execution_s
        FROM attempt INNER JOIN task USING (run_id, task_id)
        WHERE
            run_id = of_run AND outcome = 'succeeded' AND role IN ('user', 'auxiliary')
            AND execution_s IS NOT NULL
    ),

    usual AS (
        SELECT category, count(*) AS peers,
            percentile_cont(0.5) WITHIN GROUP (ORDER BY execution_s) AS median_s
        FROM ran
        GROUP BY category
    )

    SELECT
        task_id, ran.name, category, stage_id, worker.host, peers, execution_s, median_s,
        elapsed(median_s, execution_s)
    FROM critical_attempts(of_run)
    INNER JOIN ran USING (task_id, try)
    INNER JOIN usual USING (category)
    LEFT JOIN worker ON run_id = of_run AND ran.worker_id = worker.worker_id
    WHERE peers >= 3 AND execution_s > 2 * median_s
$$;
COMMENT ON FUNCTION path_stragglers IS 'Internal to the view straggler.';

CREATE OR REPLACE VIEW straggler AS
SELECT run_id, (each).* FROM (SELECT run_id, path_stragglers(run_id) AS each FROM run) AS listed;
COMMENT ON VIEW straggler IS
'One row per attempt on the critical path that ran over twice the median of its category, if '
'that has three or more. Filter it by `run_id`.';
COMMENT ON COLUMN straggler.run_id IS 'The run.';
COMMENT ON COLUMN straggler.task_id IS 'The task.';
COMMENT ON COLUMN straggler.task IS 'Its name.';
COMMENT ON COLUMN straggler.category IS 'Its category.';
COMMENT ON COLUMN straggler.stage_id IS 'Its stage, where the engine has those.';
COMMENT ON COLUMN straggler.host IS 'Where it ran.';
COMMENT ON COLUMN straggler.peers IS 'The attempts of the category that succeeded.';
COMMENT ON COLUMN straggler.execution_s IS 'How long it ran.';
COMMENT ON COLUMN straggler.median_s IS 'The category''s median.';
COMMENT ON COLUMN straggler.excess_s IS 'The difference.';

CREATE OR REPLACE VIEW host_pace AS
SELECT
    run_id, host, category, attempts, execution_s,
    exp(mean_log - (sum(attempts * mean_log) OVER alike - attempts * mean_log)
        / nullif(sum(attempts) OVER alike - attempts, 0)) AS slowness
FROM (
    SELECT
        run_id, worker.host, category, count(*) AS attempts, sum(execution_s) AS execution_s,
        avg(ln(execution_s)) AS mean_log
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    INNER JOIN worker USING (run_id, worker_id)
    WHERE outcome = 'succeeded' AND execution_s > 0 AND role <> 'library'
        AND host IS NOT NULL AND category IS NOT NULL
    GROUP BY run_id, worker.host, category
) AS summed
WINDOW alike AS (PARTITION BY run_id, category);
COMMENT ON VIEW host_pace IS
'One row per host and category of a run, over attempts that succeeded.';
COMMENT ON COLUMN host_pace.run_id IS 'The run.';
COMMENT ON COLUMN host_pace.host IS 'The host.';
COMMENT ON COLUMN host_pace.category IS 'The category.';
COMMENT ON COLUMN host_pace.attempts IS 'How many.';
COMMENT ON COLUMN host_pace.execution_s IS 'The sum of their times.';
COMMENT ON COLUMN host_pace.slowness IS
'Their geometric mean time over that on the other hosts. Null if no other ran the category.';
