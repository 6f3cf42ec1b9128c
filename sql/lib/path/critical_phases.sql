-- ---
-- needs:
--   - entities/attempt_stay
--   - entities/session
--   - entities/step
--   - entities/task_role
--   - lib/graph/task_graph
--   - lib/path/critical_attempts
--   - lib/util/time
-- guarded: [critical_phases]
-- ---

-- The instants at which an attempt of the critical path enters a phase, in order.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   mark: The number of the instant.
--   task_id: The task.
--   try: The number of the attempt, from 1.
--   worker_id: The worker.
--   phase: The phase that begins.
--   at_s: The instant.
--   from_s: The start of the stretch of the run that falls to this attempt.
--   to_s: The end of that stretch.
CREATE FUNCTION path_marks(of_run integer)
RETURNS TABLE (
    mark bigint, task_id integer, try integer, worker_id integer, phase text, at_s float8,
    from_s float8, to_s float8
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH this_run AS MATERIALIZED (
        SELECT
            makespan_s,
            info ? 'submitted_by'
            OR NOT EXISTS (SELECT FROM session WHERE run_id = of_run) AS is_fed
        FROM run WHERE run_id = of_run
    ),

    passed AS MATERIALIZED (
        SELECT * FROM critical_attempts(of_run)
    ),

    chain AS (
        SELECT
            attempt.*,
            steps_to_end,
            role,
            stage_id,
            least(
                coalesce(attempt.done_s, abort_s),
                lead(coalesce(dispatch_s, start_s, abort_s, attempt.done_s)) OVER onward,
                (SELECT makespan_s FROM this_run)
            ) AS over_s,
            lag(task_id) OVER onward = task_id AS is_retry,
            outcome != 'succeeded' OR lead(task_id) OVER onward = task_id AS is_lost
        FROM passed
        INNER JOIN attempt USING (task_id, try)
        INNER JOIN (
            SELECT * FROM task
            WHERE run_id = of_run AND task_id = any(array(SELECT task_id FROM passed))
        ) AS task USING (run_id, task_id)
        WHERE run_id = of_run AND attempt.task_id = any(array(SELECT task_id FROM passed))
        WINDOW onward AS (ORDER BY steps_to_end DESC)
    ),

    spanned AS MATERIALIZED (
        SELECT
            *,
            coalesce(lag(to_s) OVER (ORDER BY steps_to_end DESC), 0) AS from_s
        FROM (
            SELECT
                *,
                greatest(0, min(over_s) OVER (ORDER BY steps_to_end)) AS to_s
            FROM chain
        ) AS clipped
    ),

    phase_start AS (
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
                    WHEN (SELECT is_fed FROM this_run) OR (stage_id IS NOT NULL AND stage_id NOT IN (
                        SELECT child_id FROM stage_order(of_run) WHERE is_declared
                        )) THEN 'not yet submitted'
                    ELSE 'engine delay'
                END,
                'engine delay',
                'queued',
                CASE
                    WHEN requeue_s IS NOT NULL THEN 'lost to a failed attempt'
                    -- Sent on to a grid, it waits in another queue.
                    WHEN sent_s IS NULL AND stage_id IS NULL AND NOT (SELECT is_fed FROM this_run)
                        THEN 'queued'
                    ELSE 'staging in'
                END,
                'executing',
                -- Around a POST script the engine only polls.
                CASE WHEN (task_id, try) IN (
                    SELECT
                        task_id,
                        try
                    FROM step WHERE run_id = of_run AND type = 'post_script'
                    ) THEN 'engine delay' ELSE 'retrieving' END,
                'engine delay'
            ]) AS usual
        FROM spanned
    )

    SELECT
        row_number() OVER in_order,
        task_id,
        try,
        worker_id,
        CASE
            WHEN role = 'recovery' THEN 'recovery'
            WHEN is_retry AND place < 4 THEN 'lost to a failed attempt'
            WHEN is_lost AND place >= CASE WHEN ready_s IS NULL THEN 2 ELSE 4 END
                THEN 'lost to a failed attempt'
            ELSE usual
        END,
        max(least(to_s, greatest(from_s, time_s))) OVER in_order,
        from_s,
        to_s
    FROM phase_start
    WHERE time_s IS NOT NULL
    WINDOW in_order AS (ORDER BY steps_to_end DESC, place ASC)
    UNION ALL
    SELECT
        7 * count(*) + 1,
        NULL,
        NULL,
        NULL,
        'shutdown',
        max(to_s),
        NULL,
        NULL
    FROM spanned
    HAVING count(*) > 0;
END;

-- The critical path of one run, cut into phases.
--
-- Arguments:
--   of_run: The run's id.
--   with_lulls: Whether to find when nothing ran, which takes a sort of all attempts. Without that,
--     `idle_s` and the causes of waits in the queue mean nothing.
--
-- Its columns are those of the view `critical_phase`.
CREATE FUNCTION critical_phases(of_run integer, with_lulls boolean DEFAULT TRUE)
RETURNS TABLE (
    task_id integer, try integer, worker_id integer, phase text, start_s float8, end_s float8,
    duration_s float8, idle_s float8
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH marked AS MATERIALIZED (SELECT * FROM path_marks(of_run)),

    this_run AS MATERIALIZED (
        SELECT
            makespan_s,
            EXISTS(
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
                arrived_s(attempt) AS from_s,
                coalesce(left_s(attempt), 'infinity') AS to_s
            FROM attempt
            WHERE
                run_id = of_run AND arrived_s(attempt) IS NOT NULL
                AND (SELECT with_lulls) -- not a constant, as unfolded() explains
                AND task_id NOT IN (SELECT task_id FROM workless_task WHERE run_id = of_run)
            UNION ALL
            VALUES (0, 0), ('infinity'::float8, 'infinity'::float8)
        ) AS stay
    ),

    overlay AS (
        SELECT
            'lull' AS what,
            from_s,
            to_s
        FROM lull
        UNION ALL
        SELECT
            'worker',
            join_s,
            coalesce(leave_s, 'infinity')
        FROM worker WHERE run_id = of_run
        UNION ALL
        SELECT
            'stopped',
            stop_s,
            lead(start_s) OVER (ORDER BY session)
        FROM session WHERE run_id = of_run
        UNION ALL
        SELECT
            CASE type WHEN 'hold' THEN 'hold' ELSE 'script' END,
            greatest(from_s, start_s),
            least(to_s, elapsed(0, start_s + duration_s))
        FROM step
        INNER JOIN (SELECT DISTINCT
            task_id,
            try,
            from_s,
            to_s
            FROM marked) AS on_path
            USING (task_id, try)
        WHERE run_id = of_run AND type IN ('hold', 'pre_script', 'post_script')
            AND start_s IS NOT NULL
    ),

    change AS (
        SELECT
            unnest(ARRAY[from_s, to_s]) AS at_s,
            what,
            unnest(ARRAY[1, -1]) AS delta,
            NULL::bigint AS mark
        FROM overlay WHERE from_s < to_s
        UNION ALL
        SELECT
            at_s,
            NULL,
            0,
            mark
        FROM marked
    ),

    piece AS (
        SELECT
            at_s,
            least(lead(at_s) OVER onward, (SELECT makespan_s FROM this_run)) AS until_s,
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
            task_id,
            try,
            marked.worker_id,
            piece.at_s,
            until_s,
            is_lull,
            CASE
                WHEN phase IN ('lost to a failed attempt', 'recovery') THEN phase
                WHEN is_held THEN 'lost to a failed attempt'
                WHEN is_script THEN 'scripts'
                WHEN is_stopped AND phase = 'engine delay' THEN 'not yet submitted'
                WHEN phase != 'queued' OR is_lull IS NOT TRUE OR NOT (SELECT has_joins FROM this_run)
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
        task_id,
        try,
        worker_id,
        phase,
        min(at_s),
        max(until_s),
        elapsed(min(at_s), max(until_s)),
        elapsed(0, coalesce(sum(until_s - at_s) FILTER (WHERE is_lull), 0))
    FROM (
        SELECT
            *,
            row_number() OVER (ORDER BY at_s)
            - row_number() OVER (PARTITION BY task_id, try, phase ORDER BY at_s) AS stretch
        FROM judged
    ) AS numbered
    GROUP BY task_id, try, worker_id, phase, stretch;
END;
