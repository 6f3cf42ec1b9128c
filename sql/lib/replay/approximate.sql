-- ---
-- needs: [entities/task_release, lib/replay/changes, lib/replay/types]
-- ---

-- The replay of a large run. It is cut into stretches of time, and each is taken to last as long as
-- its tightest limit needs: the engine, the pool, or the number of tasks that could run at once.

-- The stretches of a run, each with how much work was waiting in it.
--
-- Arguments:
--   of_run: The run's id.
--   stretch_s: The length of a stretch.
--   count: The number of stretches.
CREATE FUNCTION run_stretches(of_run integer, stretch_s float8, count integer)
RETURNS SETOF replay_stretch
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    -- A hundred thousand tasks tell the totals to within a percent or so.
    WITH sampling AS MATERIALIZED (
        SELECT attempts / 100000 + 1 AS one_in FROM run_summary WHERE run_id = of_run
    ),

    wait AS (
        SELECT
            least(dispatch_s, CASE WHEN try = 1 THEN coalesce(released_s, 0) ELSE ready_s END)
            AS unblocked_s,
            least(dispatch_s, greatest(ready_s, released_s)) AS runnable_s,
            dispatch_s
        FROM attempt
        LEFT JOIN (
            SELECT * FROM task_release WHERE hashint4(task_id) % (SELECT one_in FROM sampling) = 0
        ) AS released USING (run_id, task_id)
        WHERE
            run_id = of_run AND dispatch_s IS NOT NULL
            AND hashint4(task_id) % (SELECT one_in FROM sampling) = 0
    ),

    -- Each of the three instants starts or ends a wait.
    change AS (
        SELECT
            unnest(ARRAY[unblocked_s, runnable_s, dispatch_s]) AS at_s,
            unnest(ARRAY[0, 1, -1]) * (SELECT one_in FROM sampling) AS waiting,
            unnest(ARRAY[1, -1, 0]) * (SELECT one_in FROM sampling) AS held_back
        FROM wait
    ),

    binned AS (
        SELECT
            floor(at_s / stretch_s)::integer AS place,
            sum(waiting) AS waiting,
            sum(held_back) AS held_back,
            sum(waiting * at_s) AS waiting_moment,
            sum(held_back * at_s) AS held_back_moment
        FROM change
        GROUP BY place
    )

    SELECT
        place * stretch_s,
        (place + 1) * stretch_s,
        greatest(
            0,
            stretch_s * coalesce(sum(waiting) OVER before, 0)
            + coalesce(waiting * (place + 1) * stretch_s - waiting_moment, 0)
        ),
        greatest(
            0,
            stretch_s * coalesce(sum(held_back) OVER before, 0)
            + coalesce(held_back * (place + 1) * stretch_s - held_back_moment, 0)
        )
    FROM generate_series(0, count - 1) AS place
    LEFT JOIN binned USING (place)
    WINDOW before AS (ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING);
END;

-- Parts summed by stretch and by class of attempt, and scaled from the samples to the whole. The
-- first attempt of a class stands for it.
--
-- Arguments:
--   attempts: The sampled attempts.
--   parts: Their parts.
--   stretch_s: The length of a stretch.
--   sample_s: The length of the sample at its start.
CREATE FUNCTION parts_by_stretch(
    attempts replay_attempt[], parts replay_part[], stretch_s float8, sample_s float8
)
RETURNS SETOF replay_part
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH classed AS (
        SELECT
            id AS attempt,
            min(id) OVER (
                PARTITION BY
                    category, wasted_by, (need).cores, (need).gpus, (need).is_whole_worker,
                    round(ln(1 + (need).memory_bytes) * 3), round(ln(1 + (need).disk_bytes))
            ) AS class
        FROM unnest(attempts)
    ),

    spread AS (
        SELECT
            *,
            stretch_s * generate_series(
                floor(at_s / stretch_s)::integer, floor((at_s + abs(seconds)) / stretch_s)::integer
            ) AS from_s
        FROM unnest(parts)
    )

    SELECT
        class,
        phase,
        finding,
        from_s,
        sum(
            sign(seconds)
            * greatest(0, least(at_s + abs(seconds), from_s + sample_s) - greatest(at_s, from_s))
        ) * stretch_s / sample_s
    FROM spread
    INNER JOIN classed USING (attempt)
    GROUP BY class, phase, finding, from_s;
END;

-- The stretches in which the engine was busy throughout, each as one part of its largest finding.
-- It is taken to last into the next stretch, in which it ended.
--
-- Arguments:
--   parts: The parts of a run, summed by stretch.
--   stretch_s: The length of a stretch.
CREATE FUNCTION busy_stretches(parts replay_part[], stretch_s float8) RETURNS replay_part[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array(
    SELECT row(NULL, 'dispatch', (array_agg(finding ORDER BY seconds DESC))[1], at_s,
            2 * stretch_s)::replay_part
    FROM unnest(parts)
    WHERE phase IN ('submit', 'dispatch', 'after_dispatch', 'collect', 'setup_send')
    GROUP BY at_s
    HAVING sum(seconds) >= 0.9 * stretch_s
);

-- The least time that each stretch needs under a change.
--
-- Arguments:
--   model: The run.
--   change: The change.
--
-- Columns:
--   from_s: The start of the stretch.
--   engine_s: The time for which the engine is busy.
--   pool_s: The time in which the workers could do its work.
--   held_s: The sum of the time for which attempts are on workers, or held back as retries.
--   cores: The cores that are there.
CREATE FUNCTION stretch_limits(model replay_model, change replay_change)
RETURNS TABLE (from_s float8, engine_s float8, pool_s float8, held_s float8, cores float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH present AS MATERIALIZED (
        SELECT
            from_s,
            cores,
            memory_bytes,
            disk_bytes,
            gpus,
            -- A worker that is twice as slow as the others counts as half of one.
            sum((least(leave_s, to_s) - greatest(join_s, from_s)) / slowness)
            / min(to_s - from_s) AS workers
        FROM unnest((model).stretches)
        INNER JOIN changed_workers((model).workers, change) ON join_s < to_s AND leave_s > from_s
        GROUP BY from_s, cores, memory_bytes, disk_bytes, gpus
    ),

    work AS MATERIALIZED (
        SELECT
            at_s AS from_s,
            wanted,
            sum(CASE phase
                WHEN 'setup_send'
                    THEN seconds * coalesce(nullif((change).pool_factor, 'infinity'), 1)
                ELSE seconds
                END) FILTER (
                WHERE phase IN ('submit', 'dispatch', 'after_dispatch', 'collect', 'setup_send',
                    'tail')
            ) AS engine_s,
            coalesce(sum(seconds) FILTER (WHERE phase IN ('stage', 'run')), 0) AS working_s,
            coalesce(sum(seconds) FILTER (WHERE finding = 'slow_host'), 0) AS slowed_s,
            coalesce(sum(seconds) FILTER (WHERE phase IN ('setup_wait', 'setup_shared', 'block')),
                0)
            AS standing_s,
            sum(seconds) FILTER (WHERE phase = 'retry_wait') AS retry_wait_s
        FROM changed_parts(model, change)
        INNER JOIN (
            SELECT
                id AS attempt,
                changed_need(sent, change) AS wanted
            FROM unnest((model).attempts) AS sent
        ) AS needing USING (attempt)
        GROUP BY at_s, wanted
    ),

    -- How many attempts of each need the pool could hold at once.
    room AS (
        SELECT
            from_s,
            wanted,
            sum(workers * CASE
                WHEN (wanted).is_whole_worker AND cores < 'infinity' THEN 1
                ELSE floor(1e-6 + least(
                    cores / nullif((wanted).cores, 0),
                    memory_bytes / nullif((wanted).memory_bytes, 0),
                    disk_bytes / nullif((wanted).disk_bytes, 0),
                    gpus / nullif((wanted).gpus, 0)
                    ))
                END) AS slots
        FROM work
        INNER JOIN present USING (from_s)
        GROUP BY from_s, wanted
    )

    SELECT
        from_s,
        coalesce(sum(engine_s), 0),
        -- Each added worker stands still for its own setup.
        coalesce(sum(
            (
                working_s - slowed_s
                + standing_s * coalesce(nullif((change).pool_factor, 'infinity'), 1)
            )
            / greatest(1, slots)
        ), 0),
        coalesce(sum(working_s + standing_s), 0) + coalesce(sum(retry_wait_s), 0),
        coalesce(min(offered.cores), 0)
    FROM unnest((model).stretches)
    LEFT JOIN work USING (from_s)
    LEFT JOIN room USING (from_s, wanted)
    LEFT JOIN (
        SELECT
            from_s,
            sum(workers * least(cores, 1e9)) AS cores
        FROM present
        GROUP BY from_s
    ) AS offered USING (from_s)
    GROUP BY from_s;
END;

-- How long each stretch takes under a change, on the workers that it has then.
--
-- A stretch's tightest limit leaves some of its real length unexplained, and that share is kept.
-- Where the engine and the pool were both busy, it comes from waiting for them by turns, and so it
-- fades as one of them is relieved.
--
-- Arguments:
--   model: The run.
--   change: The change.
--
-- Columns:
--   from_s: The start of the stretch.
--   least_s: How long it would take on any number of workers.
--   pool_s: How long its workers need for it.
--   cores: Their cores.
CREATE FUNCTION stretch_lengths(model replay_model, change replay_change)
RETURNS TABLE (from_s float8, least_s float8, pool_s float8, cores float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH limited AS (
        SELECT
            from_s,
            changed.pool_s,
            changed.cores,
            to_s - from_s AS length_s,
            waiting_s > 0 AND logged.cores = 0 AS awaits_workers,
            least(logged.engine_s, logged.pool_s)
            / nullif(greatest(logged.engine_s, logged.pool_s), 0) AS logged_balance,
            least(changed.engine_s, changed.pool_s)
            / nullif(greatest(changed.engine_s, changed.pool_s), 0) AS changed_balance,
            greatest(
                logged.engine_s, logged.pool_s,
                logged.held_s * (to_s - from_s) / nullif(logged.held_s + waiting_s, 0)
            ) AS logged_s,
            -- By Little's law, work takes at least its sum over the tasks that are there to run.
            greatest(
                changed.engine_s,
                changed.held_s * (to_s - from_s) / nullif(logged.held_s + waiting_s + CASE
                    WHEN (model).has_stages THEN 0
                    WHEN 'little_parallelism' = any((change).remedies) THEN 'infinity'
                    WHEN 'held_back' = any((change).remedies) THEN held_back_s
                    ELSE 0
                    END, 0)
            ) AS changed_s
        FROM unnest((model).stretches)
        INNER JOIN stretch_limits(model, NULL) AS logged USING (from_s)
        INNER JOIN stretch_limits(model, change) AS changed USING (from_s)
    ),

    scaled AS (
        SELECT
            *,
            CASE
                WHEN logged_s <= length_s / 2 THEN 1
                WHEN logged_balance > 0.5 AND length_s > logged_s
                    THEN 1 + (length_s / logged_s - 1)
                    * least(1, changed_balance / logged_balance) ^ 2
                ELSE length_s / logged_s
            END AS factor,
            CASE
                WHEN logged_s <= length_s / 2 AND NOT awaits_workers THEN length_s - logged_s
                ELSE 0
            END AS idle_s
        FROM limited
    )

    SELECT
        from_s,
        idle_s + factor * changed_s,
        CASE WHEN pool_s > 0 THEN idle_s + factor * pool_s ELSE 0 END,
        cores
    FROM scaled;
END;

-- The makespan of a large run under a change. It cannot see the order of tasks. A stretch that
-- comes sooner or later than it really did has the workers that were there at its new time.
--
-- Arguments:
--   model: The run.
--   change: The change.
CREATE FUNCTION replay_approximately(model replay_model, change replay_change) RETURNS float8
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
AS $$
DECLARE
    stretch_s CONSTANT float8 := model.stretches[1].to_s;
    least_lengths float8[];
    works float8[]; -- in core-seconds
    offered float8[];
    now_s float8 := 0;
    end_s float8;
    work float8;
    place integer;
BEGIN
    SELECT
        array_agg(least_s ORDER BY from_s), array_agg(pool_s * greatest(1, cores) ORDER BY from_s),
        array_agg(cores ORDER BY from_s)
    INTO least_lengths, works, offered
    FROM stretch_lengths(model, change);

    FOR n IN 1..cardinality(works) LOOP
        end_s := now_s + least_lengths[n];
        work := works[n];
        place := least(floor(now_s / stretch_s) + 1, cardinality(offered));
        WHILE place < cardinality(offered)
        AND work > offered[place] * (place * stretch_s - now_s) LOOP
            work := work - offered[place] * (place * stretch_s - now_s);
            now_s := place * stretch_s;
            place := place + 1;
        END LOOP;
        now_s := greatest(end_s, now_s + work / greatest(1, offered[place]));
    END LOOP;
    RETURN now_s;
END
$$;
