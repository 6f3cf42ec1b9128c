-- The chain of attempts that decided a makespan. docs/explain.md describes the method.

CREATE OR REPLACE FUNCTION recovery_edges(of_run integer)
RETURNS TABLE (parent_id integer, child_id integer)
LANGUAGE sql STABLE
AS $$
    SELECT DISTINCT written.task, was_read.task
    FROM task
    INNER JOIN event AS written ON written.run_id = of_run AND task.task_id = written.task
    INNER JOIN event AS was_read ON was_read.run_id = of_run AND written.data = was_read.data
    WHERE
        task.run_id = of_run AND role = 'recovery' AND written.task <> was_read.task
        AND written.kind = 'task.writes' AND was_read.kind = 'task.reads'
        AND (SELECT recovery_tasks > 0 FROM run_summary WHERE run_id = of_run)
$$;
COMMENT ON FUNCTION recovery_edges IS
'Each recovery task of a run, with the tasks that read what it made again.';

CREATE OR REPLACE FUNCTION path_starts(of_run integer, OUT last_task integer, OUT waits jsonb)
LANGUAGE sql STABLE
AS $$
    WITH stage_end AS (
        SELECT DISTINCT ON (stage_id, attempt.attrs -> 'stage_try') stage_id, task_id
        FROM attempt INNER JOIN task USING (run_id, task_id)
        WHERE
            run_id = of_run AND outcome = 'succeeded' AND (SELECT has_entity(of_run, 'stage'))
        ORDER BY stage_id, attempt.attrs -> 'stage_try', attempt.done_s DESC, ordinal DESC
    ),

    ended AS MATERIALIZED (
        SELECT
            array_agg(task_id ORDER BY done_s, ordinal) AS ids,
            array_agg(done_s ORDER BY done_s) AS times
        FROM task
        WHERE run_id = of_run AND state IN ('succeeded', 'failed') AND done_s IS NOT NULL
    ),

    waited AS (
        -- An engine holds back a task with no parent only to wait for another, as for a FINAL node.
        SELECT task_id AS child_id, (SELECT ids FROM ended)[
            width_bucket(coalesce(prepare_s, ready_s, start_s), (SELECT times FROM ended))
        ] AS parent_id
        FROM attempt
        WHERE
            run_id = of_run AND try = 1
            AND NOT EXISTS (SELECT FROM edge WHERE run_id = of_run AND child_id = task_id)
            AND (SELECT NOT info ? 'submitted_by' FROM run WHERE run_id = of_run)
            AND (SELECT NOT has_entity(of_run, 'stage'))
        UNION ALL
        SELECT child_id, parent_id FROM recovery_edges(of_run)
        UNION ALL
        SELECT child_id, task_id FROM stage_order(of_run) JOIN stage_end ON parent_id = stage_id
    )

    SELECT
        coalesce(
            (
                SELECT task_id FROM attempt INNER JOIN task USING (run_id, task_id)
                WHERE
                    run_id = of_run AND attempt.done_s IS NULL AND state = 'unfinished'
                    AND role <> 'library'
                    AND (SELECT unfinished_tasks > 0 FROM run_summary WHERE run_id = of_run)
                ORDER BY coalesce(dispatch_s, start_s), ready_s, ordinal
                LIMIT 1
            ),
            (
                SELECT task_id FROM task
                WHERE run_id = of_run AND done_s IS NOT NULL AND role <> 'library'
                ORDER BY done_s DESC, ordinal DESC
                LIMIT 1
            )
        ),
        (
            SELECT jsonb_object_agg(child_id, parents)
            FROM (
                SELECT child_id, array_agg(parent_id)::text AS parents FROM waited
                WHERE parent_id IS NOT NULL GROUP BY child_id
            ) AS listed
        )
$$;
COMMENT ON FUNCTION path_starts IS
'Internal to critical_attempts: the task that ended last, and by task or stage, the tasks that it '
'waited for though no edge says so.';

-- It reads only the rows that it passes, through indexes, so it is quick on a run of any size.
CREATE OR REPLACE FUNCTION critical_attempts(of_run integer)
RETURNS TABLE (steps_to_end integer, task_id integer, try integer)
LANGUAGE plpgsql STABLE SET enable_nestloop = on
AS $$
#variable_conflict use_column
DECLARE
    start CONSTANT record := path_starts(of_run);
    last_task CONSTANT integer := start.last_task;
    waits CONSTANT jsonb := start.waits;
BEGIN
    -- Only where time stands still can the walk come round, so `seen` goes back no further.
    RETURN QUERY
    WITH RECURSIVE own AS (
        (
            SELECT
                0 AS steps, task_id, try, ready_s,
                coalesce(dispatch_s, start_s, abort_s, done_s, 'infinity') AS began_s,
                'infinity'::float8 AS earliest_s, '{}'::jsonb AS seen, '{}'::integer[] AS passed_on
            FROM attempt WHERE run_id = of_run AND task_id = last_task
            ORDER BY try DESC LIMIT 1
        )
        UNION ALL
        SELECT
            steps + 1, earlier.task_id, earlier.try, earlier.ready_s, earlier.began_s,
            least(earliest_s, own.began_s), its.seen, its.passed_on || its.parents
        FROM own
        CROSS JOIN LATERAL (
            SELECT
                own.task_id
                || ARRAY(SELECT parent_id FROM edge WHERE run_id = of_run AND child_id = task_id)
                || (waits ->> task_id::text)::integer[]
                || (waits ->> stage_id::text)::integer[] AS parents,
                -- A recovery task is made when the task that needs it has all else that it awaits.
                CASE role WHEN 'recovery' THEN own.passed_on ELSE '{}' END AS passed_on,
                CASE WHEN own.began_s < earliest_s THEN '{}' ELSE own.seen END
                || jsonb_build_object(task_id, own.try) AS seen
            FROM task WHERE run_id = of_run AND task_id = own.task_id
            LIMIT 1
        ) AS its
        CROSS JOIN LATERAL (
            SELECT
                task_id, try, ready_s,
                coalesce(dispatch_s, start_s, abort_s, done_s, 'infinity') AS began_s
            FROM (
                SELECT unnest(parents) AS id, own.began_s AS by_s
                UNION ALL
                SELECT unnest(its.passed_on), own.ready_s
            ) AS candidate
            CROSS JOIN LATERAL (
                SELECT * FROM attempt
                WHERE
                    run_id = of_run AND task_id = id
                    AND try < coalesce((its.seen ->> id::text)::integer, 2147483647)
                    AND by_s >= CASE
                        WHEN id = own.task_id THEN least(dispatch_s, start_s, abort_s, done_s)
                        ELSE least(end_s, abort_s, done_s)
                    END
                ORDER BY try DESC
                LIMIT 1
            ) AS latest
            ORDER BY coalesce(done_s, end_s, abort_s) DESC NULLS LAST, execution_s DESC, task_id
            LIMIT 1
        ) AS earlier
    )

    SELECT steps, task_id, try FROM own;
END
$$;
COMMENT ON FUNCTION critical_attempts IS
'From the attempt of a run that ended last, each one that the one after it waited for longest.';

CREATE OR REPLACE FUNCTION path_marks(of_run integer)
RETURNS TABLE (
    mark bigint, task_id integer, try integer, worker_id integer, phase text, at_s float8,
    from_s float8, to_s float8
)
LANGUAGE sql STABLE
AS $$
    WITH whole AS MATERIALIZED (
        SELECT
            makespan_s,
            info ? 'submitted_by'
            OR NOT EXISTS (SELECT FROM session WHERE run_id = of_run) AS is_fed
        FROM run WHERE run_id = of_run
    ),

    chain AS (
        SELECT
            attempt.*, steps_to_end, role, stage_id,
            least(
                coalesce(attempt.done_s, abort_s),
                lead(coalesce(dispatch_s, start_s, abort_s, attempt.done_s)) OVER onward,
                (SELECT makespan_s FROM whole)
            ) AS over_s,
            lag(task_id) OVER onward = task_id AS is_retry,
            outcome <> 'succeeded' OR lead(task_id) OVER onward = task_id AS is_lost
        FROM critical_attempts(of_run)
        INNER JOIN attempt USING (task_id, try)
        INNER JOIN task USING (run_id, task_id)
        WHERE run_id = of_run
        WINDOW onward AS (ORDER BY steps_to_end DESC)
    ),

    spanned AS MATERIALIZED (
        SELECT *, coalesce(lag(to_s) OVER (ORDER BY steps_to_end DESC), 0) AS from_s
        FROM (
            SELECT *, greatest(0, min(over_s) OVER (ORDER BY steps_to_end)) AS to_s FROM chain
        ) AS clipped
    ),

    raw AS (
        SELECT
            spanned.*,
            generate_series(1, 7) AS place,
            unnest(ARRAY[
                from_s, prepare_s, ready_s, dispatch_s,
                CASE WHEN requeue_s IS NULL THEN coalesce(start_s, sent_s) ELSE resume_s END,
                coalesce(end_s, reported_s), collected_s
            ]) AS time_s,
            unnest(ARRAY[
                CASE
                    WHEN (SELECT is_fed FROM whole) OR (stage_id IS NOT NULL AND stage_id NOT IN (
                        SELECT child_id FROM stage_order(of_run) WHERE is_declared
                    )) THEN 'not yet submitted'
                    ELSE 'engine delay'
                END,
                'engine delay',
                'queued',
                CASE
                    WHEN requeue_s IS NOT NULL THEN 'lost to a failed attempt'
                    -- Sent on to a grid, it waits in another queue.
                    WHEN sent_s IS NULL AND stage_id IS NULL AND NOT (SELECT is_fed FROM whole)
                        THEN 'queued'
                    ELSE 'staging in'
                END,
                'executing',
                -- Around a POST script the engine only polls.
                CASE WHEN (task_id, try) IN (
                    SELECT task_id, try FROM step WHERE run_id = of_run AND type = 'post_script'
                ) THEN 'engine delay' ELSE 'retrieving' END,
                'engine delay'
            ]) AS usual
        FROM spanned
    )

    SELECT
        row_number() OVER in_order, task_id, try, worker_id,
        CASE
            WHEN role = 'recovery' THEN 'recovery'
            WHEN is_retry AND place < 4 THEN 'lost to a failed attempt'
            WHEN is_lost AND place >= CASE WHEN ready_s IS NULL THEN 2 ELSE 4 END
                THEN 'lost to a failed attempt'
            ELSE usual
        END,
        max(least(to_s, greatest(from_s, time_s))) OVER in_order, from_s, to_s
    FROM raw
    WHERE time_s IS NOT NULL
    WINDOW in_order AS (ORDER BY steps_to_end DESC, place)
    UNION ALL
    SELECT 7 * count(*) + 1, NULL, NULL, NULL, 'shutdown', max(to_s), NULL, NULL FROM spanned
    HAVING count(*) > 0
$$;
COMMENT ON FUNCTION path_marks IS
'Internal to critical_phases: in order, the instants at which an attempt of the path enters a '
'phase, with the stretch of the run that falls to that attempt.';

CREATE OR REPLACE FUNCTION critical_phases(of_run integer)
RETURNS TABLE (
    task_id integer, try integer, worker_id integer, phase text, start_s float8, end_s float8,
    duration_s float8, idle_s float8
)
LANGUAGE sql STABLE
AS $$
    WITH marked AS MATERIALIZED (SELECT * FROM path_marks(of_run)),

    whole AS MATERIALIZED (
        SELECT makespan_s, EXISTS (
            SELECT FROM worker WHERE run_id = of_run AND join_s IS NOT NULL
        ) AS has_joins
        FROM run WHERE run_id = of_run
    ),

    -- Between the stretches in which some attempt is on some worker.
    lull AS (
        SELECT
            max(to_s) OVER (ORDER BY from_s ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
            AS from_s,
            from_s AS to_s
        FROM (
            SELECT
                coalesce(dispatch_s, start_s) AS from_s,
                coalesce(least(reported_s, abort_s, done_s), 'infinity') AS to_s
            FROM attempt
            WHERE
                run_id = of_run AND coalesce(dispatch_s, start_s) IS NOT NULL AND task_id NOT IN (
                    SELECT task_id FROM task WHERE run_id = of_run AND role = 'library'
                )
            UNION ALL
            VALUES (0, 0), ('infinity'::float8, 'infinity'::float8)
        ) AS stay
    ),

    overlay AS (
        SELECT 'lull' AS what, from_s, to_s FROM lull
        UNION ALL
        SELECT 'worker', join_s, coalesce(leave_s, 'infinity') FROM worker WHERE run_id = of_run
        UNION ALL
        SELECT 'stopped', stop_s, lead(start_s) OVER (ORDER BY session)
        FROM session WHERE run_id = of_run
        UNION ALL
        SELECT
            CASE type WHEN 'hold' THEN 'hold' ELSE 'script' END,
            greatest(from_s, start_s), least(to_s, elapsed(0, start_s + duration_s))
        FROM step
        INNER JOIN (SELECT DISTINCT task_id, try, from_s, to_s FROM marked) AS own
            USING (task_id, try)
        WHERE run_id = of_run AND type IN ('hold', 'pre_script', 'post_script')
            AND start_s IS NOT NULL
    ),

    change AS (
        SELECT
            unnest(ARRAY[from_s, to_s]) AS at_s, what, unnest(ARRAY[1, -1]) AS delta,
            NULL::bigint AS mark
        FROM overlay WHERE from_s < to_s
        UNION ALL
        SELECT at_s, NULL, 0, mark FROM marked
    ),

    piece AS (
        SELECT
            at_s,
            least(lead(at_s) OVER onward, (SELECT makespan_s FROM whole)) AS until_s,
            max(max(mark)) OVER onward AS mark,
            sum(sum(delta) FILTER (WHERE what = 'lull')) OVER onward > 0 AS is_lull,
            sum(sum(delta) FILTER (WHERE what = 'worker')) OVER onward > 0 AS has_workers,
            sum(sum(delta) FILTER (WHERE what = 'stopped')) OVER onward > 0 AS is_stopped,
            sum(sum(delta) FILTER (WHERE what = 'hold')) OVER onward > 0 AS is_held,
            sum(sum(delta) FILTER (WHERE what = 'script')) OVER onward > 0 AS is_script
        FROM change
        GROUP BY at_s
        WINDOW onward AS (ORDER BY at_s)
    ),

    judged AS (
        SELECT
            task_id, try, marked.worker_id, piece.at_s, until_s, is_lull,
            CASE
                WHEN phase IN ('lost to a failed attempt', 'recovery') THEN phase
                WHEN is_held THEN 'lost to a failed attempt'
                WHEN is_script THEN 'scripts'
                WHEN is_stopped AND phase = 'engine delay' THEN 'not yet submitted'
                WHEN phase <> 'queued' OR is_lull IS NOT TRUE OR NOT (SELECT has_joins FROM whole)
                    THEN phase
                WHEN has_workers AND piece.at_s >= join_s THEN 'engine delay'
                ELSE 'waiting for workers'
            END AS phase
        FROM piece
        INNER JOIN marked USING (mark)
        LEFT JOIN worker ON run_id = of_run AND marked.worker_id = worker.worker_id
        WHERE piece.at_s < until_s
    )

    SELECT
        task_id, try, worker_id, phase, min(at_s), max(until_s), elapsed(min(at_s), max(until_s)),
        elapsed(0, coalesce(sum(until_s - at_s) FILTER (WHERE is_lull), 0))
    FROM (
        SELECT
            *,
            row_number() OVER (ORDER BY at_s)
            - row_number() OVER (PARTITION BY task_id, try, phase ORDER BY at_s) AS stretch
        FROM judged
    ) AS numbered
    GROUP BY task_id, try, worker_id, phase, stretch
$$;
COMMENT ON FUNCTION critical_phases IS 'Internal to the view critical_phase.';

CREATE OR REPLACE VIEW critical_phase AS
SELECT run_id, (each).* FROM (SELECT run_id, critical_phases(run_id) AS each FROM run) AS listed;
COMMENT ON VIEW critical_phase IS
'One row per stretch of a run''s critical path. They tile its makespan. It is worked out when it '
'is read, so filter it by `run_id`.';
COMMENT ON COLUMN critical_phase.run_id IS 'The run.';
COMMENT ON COLUMN critical_phase.task_id IS 'The task. Null in the shutdown.';
COMMENT ON COLUMN critical_phase.try IS 'The attempt.';
COMMENT ON COLUMN critical_phase.worker_id IS 'The attempt''s worker.';
COMMENT ON COLUMN critical_phase.phase IS 'One of those in [explain.md](explain.md).';
COMMENT ON COLUMN critical_phase.start_s IS 'When it began.';
COMMENT ON COLUMN critical_phase.end_s IS 'When it ended.';
COMMENT ON COLUMN critical_phase.duration_s IS 'Its length.';
COMMENT ON COLUMN critical_phase.idle_s IS 'The part of it in which no attempt was on any worker.';
