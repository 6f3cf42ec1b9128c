-- ---
-- needs: [lib/progress/open_work, lib/replay/logged_workers, lib/replay/types]
-- ---

-- The rest of a workflow as a model that can be replayed, with the present as its origin.

-- The workers that are there now. Where the logs do not say, it is one with a core for each of the
-- most attempts that have run at once.
--
-- Arguments:
--   of_run: The run's id.
--   past: The model of the run so far.
CREATE FUNCTION present_workers(of_run integer, past replay_model) RETURNS replay_worker[]
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN CASE
    WHEN (past).attempts IS NULL THEN ARRAY[row(
        1, 0, 'infinity', most_at_once(of_run), 'infinity', 'infinity', 'infinity', 'infinity', 1,
        FALSE, FALSE, NULL, NULL
        )::replay_worker]
    ELSE array(
        SELECT row(
            id, 0, 'infinity', cores, memory_bytes, disk_bytes, gpus, call_slots, 1, FALSE, FALSE,
            NULL, NULL
        )::replay_worker
        FROM unnest((past).workers)
        WHERE id IN (
            SELECT (as_replayed).id
            FROM logged_workers(of_run) INNER JOIN worker USING (worker_id)
            WHERE run_id = of_run AND worker.leave_s IS NULL
        )
    )
    END;

-- The model of what is left. Each task needs what it has asked for, or what the last of its
-- category was given, and takes as much of the engine's time as those that have ended. Its latency
-- is an attempt of its own, which follows it and needs nothing.
--
-- Arguments:
--   of_run: The run's id.
--   past: The model of the run so far. It has no attempts if the logs do not tell of cores.
--   open: The tasks that are left.
--   figure: Which of their `left_s` to take: 1, 2 or 3.
CREATE FUNCTION forecast_model(of_run integer, past replay_model, open open_task[], figure integer)
RETURNS replay_model
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
#variable_conflict use_column
DECLARE
    size CONSTANT integer := cardinality(open);
    has_pool CONSTANT boolean := past.attempts IS NOT NULL;
    -- What an engine adds to a task varies too.
    engine_factor CONSTANT float8 := (ARRAY[0.8, 1, 1.3])[figure];
    rest replay_model;
BEGIN
    rest.has_stages := FALSE;
    rest.workers := present_workers(of_run, past);

    WITH numbered AS MATERIALIZED (
        SELECT *, row_number() OVER (ORDER BY is_sent DESC, ordinal)::integer AS id FROM unnest(open)
    ),

    latest AS MATERIALIZED (
        SELECT DISTINCT ON (category) category, need, id
        FROM unnest(past.attempts)
        ORDER BY category, id DESC
    ),

    placed AS (
        SELECT
            numbered.*,
            sent.worker,
            sent.need AS own_need,
            coalesce(latest.need, (SELECT need FROM latest ORDER BY id DESC LIMIT 1)) AS usual
        FROM numbered
        LEFT JOIN unnest(past.attempts) AS sent USING (task_id, try)
        LEFT JOIN latest ON numbered.category = latest.category
    ),

    wanted AS (
        SELECT
            id, task_id, category, worker, is_call,
            CASE
                WHEN NOT has_pool THEN row(1, 0, 0, 0, FALSE, FALSE)::replay_need
                WHEN worker IS NOT NULL THEN own_need
                ELSE row(
                    coalesce(nullif((request -> 'cores')::float8, 0), (usual).cores),
                    coalesce((request -> 'memory_bytes')::float8, (usual).memory_bytes),
                    coalesce((request -> 'disk_bytes')::float8, 0),
                    coalesce((request -> 'gpus')::float8, 0),
                    (usual).is_whole_worker AND request -> 'cores' IS NULL, (usual).is_proportional
                )::replay_need
            END AS need
        FROM placed
        UNION ALL
        SELECT size + id, -task_id, category, NULL, FALSE, row(0, 0, 0, 0, FALSE, FALSE)::replay_need
        FROM numbered
        WHERE NOT has_pool
    ),

    engine AS (
        SELECT
            phase,
            sum(seconds) / (SELECT count(*) FROM unnest(past.attempts) WHERE outcome = 'succeeded')
            AS seconds
        FROM unnest(past.parts)
        INNER JOIN unnest(past.attempts) AS ended ON attempt = ended.id
        WHERE
            outcome = 'succeeded' AND phase IN ('dispatch', 'after_dispatch', 'stage', 'collect')
            AND past.stretches IS NULL
        GROUP BY phase
    ),

    part AS (
        SELECT id, 'run' AS phase, left_s[figure] + CASE WHEN has_pool THEN 0 ELSE held_s END
        FROM numbered
        UNION ALL
        SELECT size + id, 'run', engine_factor * latency_s FROM numbered WHERE NOT has_pool
        UNION ALL
        SELECT id, phase, engine_factor * seconds FROM numbered, engine
        WHERE phase = 'collect' OR NOT is_sent
    ),

    link AS MATERIALIZED (
        SELECT parent.id + CASE WHEN has_pool THEN 0 ELSE size END AS parent, child.id AS child
        FROM edge
        INNER JOIN numbered AS parent ON parent_id = parent.task_id
        INNER JOIN numbered AS child ON child_id = child.task_id
        WHERE run_id = of_run AND NOT child.is_sent
        UNION ALL
        SELECT id, size + id FROM numbered WHERE NOT has_pool
    )

    SELECT
        ARRAY(
            SELECT row(
                id, task_id, 1, category, worker, 'succeeded', NULL, is_call, TRUE, TRUE, NULL,
                0, 0, id, id, id, id, 0, id, 0, 0, need, need
            )::replay_attempt
            FROM wanted
            ORDER BY id
        ),
        ARRAY(SELECT row(id, phase, NULL, 0, seconds)::replay_part FROM part AS p (id, phase, seconds)),
        ARRAY(SELECT parent FROM link),
        ARRAY(SELECT child FROM link)
    INTO rest.attempts, rest.parts, rest.parents, rest.children;
    RETURN rest;
END
$$;
