-- ---
-- needs: [lib/replay/types]
-- ---

-- A model's workers, needs and parts as they are under a change.

-- The workers under a change. A larger pool has copies of the real ones, which come and go as those
-- did. A smaller one loses whole workers where that gives its size, and otherwise cores of each.
--
-- Arguments:
--   workers: The real workers.
--   change: The change.
CREATE FUNCTION changed_workers(workers replay_worker[], change replay_change)
RETURNS SETOF replay_worker
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH logged AS (
        SELECT
            *,
            is_lost AND 'lost_workers' = any((change).remedies) AS is_saved,
            count(*) FILTER (WHERE is_replacement) OVER (ORDER BY id) AS replacements,
            count(*) FILTER (WHERE is_lost AND leave_s < 'infinity') OVER () AS losses
        FROM unnest(workers)
    ),

    kept AS (
        SELECT
            *,
            row_number() OVER (ORDER BY id) AS place,
            sum(cores) OVER (ORDER BY id) AS cores_so_far,
            count(*) FILTER (WHERE NOT is_replacement) OVER () AS peak,
            coalesce(nullif((change).pool_factor, 'infinity'), 1) AS factor,
            CASE WHEN (change).pool_factor = 'infinity' THEN 'infinity'::float8 ELSE 0 END AS more
        FROM logged
        WHERE
            (is_replacement AND replacements <= losses AND 'lost_workers' = any((change).remedies))
            IS NOT TRUE
    ),

    copied AS (
        SELECT
            *,
            -- Of the last round of copies, only this share is wanted.
            least(1, factor - generate_series(0, ceil(factor)::integer - 1)) AS share
        FROM kept
    ),

    sized AS (
        SELECT
            *,
            CASE
                WHEN abs(share * peak - round(share * peak)) < 1e-6
                    THEN cores * (ceil(place * share - 1e-6) - ceil((place - 1) * share - 1e-6))
                ELSE ceil(cores_so_far * share - 1e-6) - ceil((cores_so_far - cores) * share - 1e-6)
            END AS cores_left
        FROM copied
    )

    SELECT
        id,
        CASE
            WHEN 'late_workers' = any((change).remedies) AND NOT is_replacement THEN 0
            WHEN delayed_by = any((change).remedies) THEN busy_since_s
            ELSE join_s
        END,
        CASE WHEN is_saved THEN 'infinity' ELSE leave_s END,
        cores_left + more,
        memory_bytes + more,
        disk_bytes + more,
        gpus + more,
        ceil(call_slots * cores_left / cores) + more,
        CASE WHEN 'slow_host' = any((change).remedies) THEN 1 ELSE slowness END,
        is_lost,
        is_replacement,
        busy_since_s,
        delayed_by
    FROM sized
    WHERE cores_left > 0;
END;

-- What an attempt needs under a change. `idle_cores` leaves it what it is known to use, and
-- `one_core` also takes it to need one core at most, where its use was not measured.
--
-- Arguments:
--   sent: The attempt.
--   change: The change.
CREATE FUNCTION changed_need(sent replay_attempt, change replay_change) RETURNS replay_need
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN (sent).wasted_by = any((change).remedies) THEN row(0, 0, 0, 0, FALSE, FALSE)::replay_need
    WHEN 'one_core' = any((change).remedies) AND NOT (sent).is_measured
        THEN row(
            least(1, ((sent).need).cores), ((sent).lean_need).memory_bytes,
            ((sent).lean_need).disk_bytes, 0, FALSE, FALSE
        )::replay_need
    WHEN (change).remedies && '{idle_cores, one_core}' THEN (sent).lean_need
    ELSE (sent).need
    END;

-- The parts that are left under a change, with the category and worker of their attempts. A wasted
-- attempt whose cause is removed keeps only what was not its own: a worker's setup, and the
-- program's time.
--
-- Arguments:
--   model: The run.
--   change: The change.
--
-- Columns:
--   attempt: The id of the attempt.
--   category: Its category.
--   worker: The id of its real worker.
--   phase: The phase of the part.
--   finding: The finding whose remedy would remove it.
--   at_s: When the part really began.
--   seconds: Its length under the change.
CREATE FUNCTION changed_parts(model replay_model, change replay_change)
RETURNS TABLE (
    attempt integer, category text, worker integer, phase text, finding text, at_s float8,
    seconds float8
)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT
        attempt,
        category,
        worker,
        phase,
        finding,
        at_s,
        CASE
            WHEN phase = 'run' AND category = (change).faster_category
                THEN seconds / (change).speed_factor
            ELSE seconds
        END
    FROM unnest((model).parts) AS part
    INNER JOIN unnest((model).attempts) AS sent ON attempt = id
    WHERE
        (finding = any((change).remedies)) IS NOT TRUE
        AND (
            (wasted_by = any((change).remedies)) IS NOT TRUE
            OR phase IN ('submit', 'setup_send', 'setup_wait', 'tail')
        );
END;
