-- ---
-- needs: [lib/replay/types, lib/util/thresholds, lib/util/time]
-- ---

-- The engine as one server, which submits, dispatches and collects attempts one at a time. No log
-- says when it was busy between those actions, so that is inferred from what it left waiting.

-- When each attempt could first have been dispatched, and the waits that an engine imposes after a
-- failure: it may hold the retry back, or leave the worker unused for a while.
--
-- Arguments:
--   attempts: The attempts of a run.
--   workers: Its workers.
--
-- Columns:
--   id: The attempt.
--   possible_s: The latest of its release, its worker's arrival and the last room made there. If
--     the engine was waiting on purpose, its real dispatch.
--   retry_wait_s: For a retry, how long it was held back after the previous attempt.
--   block_s: For a failure, how long its worker was then left unused.
CREATE FUNCTION dispatch_waits(attempts replay_attempt[], workers replay_worker[])
RETURNS TABLE (id integer, possible_s float8, retry_wait_s float8, block_s float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH sent AS MATERIALIZED (
        SELECT
            *,
            dispatch_s - release_s > threshold('longest_reaction_s') AS has_waited,
            max(release_s) OVER (ORDER BY id) - release_s > threshold('longest_reaction_s')
            AS was_overtaken
        FROM unnest(attempts)
    ),

    step AS (
        SELECT
            id,
            worker,
            dispatch_s AS at_s,
            TRUE AS is_dispatch,
            FALSE AS is_failure
        FROM sent
        UNION ALL
        SELECT
            id,
            worker,
            done_s,
            FALSE,
            outcome = 'failed'
        FROM sent
    ),

    -- For a dispatch, what came last before it on its worker. For a collection, what came next.
    neighbour AS MATERIALIZED (
        SELECT
            *,
            max(at_s) FILTER (WHERE NOT is_dispatch) OVER so_far AS room_s,
            max(at_s) FILTER (WHERE is_failure) OVER so_far AS failure_s,
            max(at_s) FILTER (WHERE is_dispatch) OVER so_far AS last_dispatch_s
        FROM step
        WINDOW so_far AS (
            PARTITION BY worker ORDER BY at_s, is_dispatch, id
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        )
    ),

    -- A worker is blocked if it gets nothing after a failure, although attempts are waiting.
    block AS MATERIALIZED (
        SELECT
            worker,
            failure_s,
            at_s AS until_s
        FROM neighbour
        WHERE
            is_dispatch AND failure_s >= last_dispatch_s
            AND at_s - failure_s >= threshold('least_block_s')
            AND last_before(at_s, array(SELECT dispatch_s FROM sent WHERE has_waited ORDER BY id))
            >= failure_s + threshold('least_block_s')
        UNION ALL
        SELECT
            worker,
            max(done_s) FILTER (WHERE outcome = 'failed'),
            (SELECT max(done_s) FROM sent)
        FROM sent
        GROUP BY worker
        HAVING
            max(done_s) FILTER (WHERE outcome = 'failed') >= max(dispatch_s)
            AND max(done_s) + threshold('longest_reaction_s')
            < (SELECT max(dispatch_s) FROM sent WHERE has_waited)
    ),

    possible AS (
        SELECT
            sent.*,
            CASE
                WHEN block.until_s IS NOT NULL THEN dispatch_s
                ELSE least(dispatch_s, greatest(release_s, room_s, join_s, CASE
                    -- A function call may not be sent before its library is up.
                    WHEN
                        min(start_s) OVER (PARTITION BY sent.worker, category) <= dispatch_s
                        THEN min(start_s) OVER (PARTITION BY sent.worker, category)
                    END))
            END AS possible_s
        FROM sent
        INNER JOIN neighbour ON sent.id = neighbour.id AND is_dispatch
        INNER JOIN unnest(workers) AS offered ON sent.worker = offered.id
        LEFT JOIN block ON sent.worker = block.worker AND dispatch_s = block.until_s
    ),

    held AS (
        SELECT
            *,
            previous IS NOT NULL AND (
                dispatch_s - possible_s > threshold('longest_reaction_s')
                OR (has_waited AND possible_s = dispatch_s) OR was_overtaken
            ) AS is_held
        FROM possible
    )

    SELECT DISTINCT ON (held.id)
        held.id,
        CASE WHEN is_held THEN held.dispatch_s ELSE possible_s END,
        CASE
            -- A speculative copy starts while the original is still running.
            WHEN earlier.done_s > held.dispatch_s THEN held.dispatch_s - earlier.sent_s
            WHEN is_held THEN held.dispatch_s - earlier.done_s
            ELSE greatest(0, held.ready_s - earlier.done_s)
        END,
        coalesce(block.until_s - held.done_s, 0)
    FROM held
    LEFT JOIN sent AS earlier ON held.previous = earlier.id
    LEFT JOIN block
        ON held.worker = block.worker AND held.done_s = block.failure_s AND held.outcome = 'failed'
    ORDER BY held.id ASC, block.until_s ASC;
END;

-- The time between the engine's actions in which it had something to do, and the waits of
-- dispatch_waits(). A gap counts from when the engine could have acted: a task had ended, or the
-- next one was released and had room. A gap before a submission counts whole.
--
-- Time that was due already when an action ended is a part of that action. Otherwise a replay would
-- dispatch during a program's pause. The findings are `between_actions` and `before_submission`,
-- for the caller to put down to the program or the engine.
--
-- Arguments:
--   attempts: The attempts of a run.
--   workers: Its workers.
--   makespan_s: Its makespan.
CREATE FUNCTION engine_parts(attempts replay_attempt[], workers replay_worker[], makespan_s float8)
RETURNS SETOF replay_part
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH sent AS MATERIALIZED (
        SELECT * FROM unnest(attempts) INNER JOIN dispatch_waits(attempts, workers) USING (id)
    ),

    following AS (
        SELECT
            id,
            is_dispatch,
            min(id) FILTER (WHERE is_dispatch)
            OVER (PARTITION BY worker ORDER BY at_s DESC, is_dispatch DESC) AS next_id
        FROM (
            SELECT
                id,
                worker,
                unnest(ARRAY[dispatch_s, done_s]) AS at_s,
                unnest(ARRAY[TRUE, FALSE]) AS is_dispatch
            FROM sent
        ) AS step
    ),

    -- Whether a collection made room for the next dispatch to its worker, which was waiting.
    collection AS (
        SELECT
            collected.*,
            collected.outcome = 'succeeded' AND successor.previous IS NULL
            AND successor.release_s <= collected.done_s AND successor.category = collected.category
            AND (successor.need).cores <= (collected.need).cores
            AND (successor.need).memory_bytes <= (collected.need).memory_bytes AS makes_room
        FROM following
        INNER JOIN sent AS collected USING (id)
        LEFT JOIN sent AS successor ON next_id = successor.id
        WHERE NOT is_dispatch
    ),

    action AS (
        SELECT
            id,
            'submit' AS phase,
            ready_s AS from_s,
            ready_s AS to_s,
            2 AS turn,
            0::float8 AS possible_s,
            FALSE AS makes_room
        FROM sent
        WHERE is_submitted
        UNION ALL
        SELECT
            id,
            'dispatch',
            dispatch_s,
            sent_s,
            3,
            possible_s,
            FALSE
        FROM sent
        UNION ALL
        SELECT
            id,
            'collect',
            collect_s,
            done_s,
            CASE WHEN collect_s > dispatch_s THEN 1 ELSE 4 END,
            end_s,
            makes_room
        FROM collection
    ),

    looking_back AS (
        SELECT
            *,
            row_number() OVER in_order AS place,
            coalesce(max(to_s) OVER in_order, 0) AS free_s,
            lag(id) OVER in_order AS id_before,
            lag(phase) OVER in_order AS phase_before,
            lag(makes_room) OVER in_order AS follows_room
        FROM action
        WINDOW in_order AS (
            ORDER BY from_s, turn, id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        )
    ),

    gap AS (
        SELECT
            *,
            least(
                possible_s,
                min(possible_s) FILTER (WHERE phase = 'collect') OVER ahead,
                CASE WHEN follows_room THEN free_s END
            ) AS due_s
        FROM looking_back
        WINDOW ahead AS (ORDER BY place DESC ROWS UNBOUNDED PRECEDING)
    ),

    busy AS (
        SELECT
            *,
            phase != 'submit' AND due_s <= free_s AND id_before IS NOT NULL AS was_due
        FROM gap
        WHERE from_s > greatest(free_s, due_s)
    )

    SELECT
        CASE WHEN was_due THEN id_before ELSE id END,
        CASE
            WHEN NOT was_due THEN phase
            WHEN phase_before = 'dispatch' THEN 'after_dispatch'
            ELSE phase_before
        END,
        CASE phase WHEN 'submit' THEN 'before_submission' ELSE 'between_actions' END,
        greatest(free_s, due_s),
        from_s - greatest(free_s, due_s)
    FROM busy
    UNION ALL
    SELECT
        max(id),
        'tail',
        'before_submission',
        max(done_s),
        makespan_s - max(done_s)
    FROM sent
    UNION ALL
    SELECT
        retry.id,
        'retry_wait',
        earlier.wasted_by,
        retry.dispatch_s - retry.retry_wait_s,
        retry.retry_wait_s
    FROM sent AS retry
    INNER JOIN sent AS earlier ON retry.previous = earlier.id
    UNION ALL
    SELECT
        id,
        'block',
        coalesce(wasted_by, 'failed_work'),
        done_s,
        block_s
    FROM sent
    WHERE block_s > 0;
END;

-- The workers, each with the busy time of the engine that ended at its connection. A busy engine
-- accepts no connections, so the worker may have been there from the start of that time.
--
-- Arguments:
--   workers: The workers of a run.
--   parts: The parts of its attempts.
CREATE FUNCTION with_connection_delays(workers replay_worker[], parts replay_part[])
RETURNS replay_worker[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH busy AS (
        SELECT
            *,
            -- In so short a pause, a poll for connections may or may not have happened.
            coalesce(at_s - max(at_s + seconds) OVER before > 0.1, TRUE) AS follows_pause
        FROM unnest(parts)
        WHERE phase IN ('submit', 'dispatch', 'after_dispatch', 'collect', 'setup_send')
        WINDOW before AS (ORDER BY at_s ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    ),

    by_finding AS (
        SELECT
            spell,
            finding,
            min(at_s) AS from_s,
            max(at_s + seconds) AS to_s,
            sum(seconds) AS seconds
        FROM (
            SELECT
                *,
                count(*) FILTER (WHERE follows_pause) OVER (ORDER BY at_s) AS spell
            FROM busy
        ) AS numbered
        GROUP BY spell, finding
    ),

    spell AS MATERIALIZED (
        SELECT
            row_number() OVER (ORDER BY min(from_s)) AS place,
            min(from_s) AS from_s,
            max(to_s) + 0.1 AS to_s,
            (array_agg(finding ORDER BY finding IS NULL ASC, seconds DESC))[1] AS finding
        FROM by_finding
        GROUP BY spell
    )

    SELECT array_agg(
        row(
            id, join_s, leave_s, cores, memory_bytes, disk_bytes, gpus, call_slots, slowness,
            is_lost, is_replacement,
            CASE WHEN join_s <= to_s THEN from_s END,
            CASE WHEN join_s <= to_s THEN finding END
        )::replay_worker
        ORDER BY id
    )
    FROM unnest(workers)
    LEFT JOIN spell ON place = width_bucket(join_s, array(SELECT from_s FROM spell ORDER BY place));
END;
