-- ---
-- needs:
--   - entities/task_file
--   - entities/transfer
--   - lib/replay/logged_workers
--   - lib/replay/outliers
--   - lib/replay/types
--   - lib/util/thresholds
-- guarded: [sending_parts, staging_parts]
-- ---

-- An attempt's own time, cut into parts by the finding that would remove them.

-- The time in which the engine sent and fetched files, and prepared each dispatch. A file that
-- several tasks read is sent with a category's first attempt on a worker, and so is setup. Its very
-- first copy cannot be avoided.
--
-- Arguments:
--   of_run: The run's id.
--   attempts: Its attempts.
CREATE FUNCTION sending_parts(of_run integer, attempts replay_attempt[]) RETURNS SETOF replay_part
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH sent AS MATERIALIZED (
        SELECT
            *,
            id = min(id) OVER (PARTITION BY worker, category) AS is_first
        FROM unnest(attempts)
    ),

    long_send AS MATERIALIZED (
        SELECT
            task_id,
            try,
            file_id,
            end_s - start_s AS seconds,
            start_s = min(start_s) OVER (PARTITION BY file_id) AS is_first_copy
        FROM transfer
        WHERE
            run_id = of_run AND route = 'from_manager'
            AND end_s - start_s >= threshold('least_startup_s') / 10
    ),

    shared_file AS (
        SELECT file_id
        FROM task_file
        WHERE
            run_id = of_run AND NOT is_output AND EXISTS (SELECT FROM long_send)
            AND file_id IN (SELECT file_id FROM long_send)
        GROUP BY file_id
        HAVING count(*) > 1
    ),

    shared_send AS (
        SELECT
            task_id,
            try,
            sum(seconds) AS seconds,
            sum(seconds) FILTER (WHERE is_first_copy) AS first_copy_s
        FROM long_send
        INNER JOIN shared_file USING (file_id)
        GROUP BY task_id, try
    ),

    cut AS (
        SELECT
            sent.*,
            least(transfer_s, sent_s - dispatch_s) AS sending_s,
            least(sent_s - dispatch_s, coalesce(seconds, 0)) AS shared_s,
            least(sent_s - dispatch_s, coalesce(first_copy_s, 0)) AS first_copy_s
        FROM sent
        LEFT JOIN shared_send USING (task_id, try)
    )

    SELECT
        id,
        unnest(ARRAY[
            CASE WHEN is_first THEN 'setup_send' ELSE 'dispatch' END,
            CASE WHEN is_first THEN 'setup_send' ELSE 'dispatch' END,
            'dispatch', 'dispatch', 'collect'
        ]),
        unnest(ARRAY[NULL, 'slow_transfers', 'slow_transfers', 'engine_delay', 'slow_transfers']),
        unnest(ARRAY[
            dispatch_s, dispatch_s + first_copy_s, dispatch_s + shared_s, dispatch_s + sending_s,
            collect_s
        ]),
        unnest(ARRAY[
            first_copy_s, shared_s - first_copy_s, greatest(0, sending_s - shared_s),
            sent_s - dispatch_s - greatest(sending_s, shared_s), done_s - collect_s
        ])
    FROM cut;
END;

-- The time on the worker before an attempt started. While a file that the worker had asked for was
-- still coming, that is a transfer. The rest is start-up if it is long, and else the engine's
-- overhead. A long wait of a category's first attempt on a worker is setup, which others share.
--
-- Arguments:
--   of_run: The run's id.
--   attempts: Its attempts.
CREATE FUNCTION staging_parts(of_run integer, attempts replay_attempt[]) RETURNS SETOF replay_part
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH sent AS MATERIALIZED (
        SELECT
            id,
            worker,
            sent_s,
            start_s,
            id = first_value(id) OVER of_kind AS is_first,
            CASE
                WHEN first_value(start_s - sent_s) OVER of_kind >= threshold('least_startup_s')
                    THEN first_value(start_s) OVER of_kind
            END AS set_up_s
        FROM unnest(attempts)
        WINDOW of_kind AS (PARTITION BY worker, category ORDER BY id)
    ),

    asked AS (
        SELECT
            id,
            worker,
            sent_s AS at_s,
            NULL::float8 AS arrival_s
        FROM sent
        WHERE start_s > sent_s
        UNION ALL
        -- A worker's request may be logged a moment after the dispatch that caused it.
        SELECT
            NULL,
            (as_replayed).id,
            asked_s,
            end_s
        FROM (
            -- Those that are asked for between two dispatches count as one.
            SELECT
                to_worker_id,
                max(start_s - threshold('least_startup_s') / 10) AS asked_s,
                max(end_s) AS end_s
            FROM transfer
            WHERE run_id = of_run AND route IN ('between_workers', 'from_url')
            GROUP BY
                to_worker_id,
                width_bucket(
                    threshold('least_startup_s') / 10 - start_s,
                    array(SELECT -sent_s FROM sent WHERE sent_s IS NOT NULL ORDER BY sent_s DESC)
                ),
                NULL::xid
        ) AS fetched
        INNER JOIN logged_workers(of_run) ON to_worker_id = worker_id
    ),

    awaited AS (
        SELECT
            id,
            max(arrival_s) OVER (PARTITION BY worker ORDER BY at_s) AS files_s
        FROM asked
    ),

    -- Up to two spans for each attempt: during the worker's setup, and after it.
    span AS (
        SELECT
            id,
            files_s,
            unnest(ARRAY[CASE WHEN is_first THEN 'setup_wait' ELSE 'setup_shared' END, 'stage'])
            AS phase,
            unnest(ARRAY[sent_s, greatest(sent_s, set_up_s)]) AS from_s,
            unnest(ARRAY[least(start_s, coalesce(set_up_s, sent_s)), start_s]) AS to_s
        FROM sent
        INNER JOIN awaited USING (id)
    ),

    cut AS (
        SELECT
            *,
            least(to_s, greatest(from_s, files_s)) AS arrived_s
        FROM span
        WHERE to_s > from_s
    )

    SELECT
        id,
        phase,
        unnest(ARRAY['slow_transfers', CASE
            WHEN to_s - arrived_s >= threshold('least_startup_s') THEN 'slow_startup'
            ELSE 'engine_delay'
            END]),
        unnest(ARRAY[from_s, arrived_s]),
        unnest(ARRAY[arrived_s - from_s, to_s - arrived_s])
    FROM cut;
END;

-- The time for which attempts executed. Some parts are negative, so that removing them adds time:
-- the work of a skewed task is spread over its peers, and a task that failed permanently still owes
-- the usual time of its category.
--
-- Arguments:
--   of_run: The run's id.
--   attempts: Its attempts.
--   workers: Its workers. A category that fills under half of their cores could be split.
--   known_slowness: That of slowness_by_place().
CREATE FUNCTION execution_parts(
    of_run integer, attempts replay_attempt[], workers replay_worker[], known_slowness jsonb
)
RETURNS SETOF replay_part
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH outlier AS MATERIALIZED (SELECT * FROM outliers(of_run, known_slowness)),

    skew AS (
        SELECT
            category,
            sum(excess_s / peers) AS spread_s
        FROM outlier
        WHERE finding = 'stage_skew'
        GROUP BY category
    ),

    usual AS (
        SELECT
            category,
            avg(end_s - start_s) FILTER (WHERE outcome = 'succeeded') AS usual_s,
            greatest(1, floor(pool_cores(workers) / sum((lean_need).cores))) AS pieces
        FROM unnest(attempts)
        GROUP BY category
    ),

    cut AS (
        SELECT
            id,
            start_s,
            end_s,
            pieces,
            outlier.finding,
            least(overhead_s, end_s - start_s) AS overhead_s,
            greatest(0, end_s - start_s - overhead_s) * (1 - 1 / slowness) AS slow_s,
            coalesce(excess_s, 0) AS excess_s,
            CASE WHEN outcome = 'succeeded' THEN coalesce(spread_s, 0) ELSE 0 END AS spread_s,
            CASE
                WHEN outcome = 'failed' AND wasted_by IS NULL
                    THEN coalesce(end_s - start_s - usual_s, 0)
                ELSE 0
            END AS failed_s
        FROM unnest(attempts)
        INNER JOIN usual USING (category)
        LEFT JOIN skew USING (category)
        INNER JOIN (
            SELECT
                id AS worker,
                slowness
            FROM unnest(workers)
        ) AS paced USING (worker)
        LEFT JOIN outlier USING (task_id, try, category)
    ),

    rest AS (
        SELECT
            *,
            end_s - start_s - overhead_s - slow_s - excess_s + spread_s - failed_s AS work_s
        FROM cut
    )

    SELECT
        id,
        unnest(ARRAY['stage', 'run', 'run', 'run', 'run', 'run', 'run']),
        unnest(ARRAY[
            'engine_delay', NULL, 'little_parallelism', 'slow_host', finding, 'stage_skew',
            'failed_work'
        ]),
        unnest(ARRAY[
            start_s, start_s + overhead_s, start_s + overhead_s + work_s / pieces,
            end_s - excess_s - slow_s, end_s - excess_s, start_s, start_s
        ]),
        unnest(ARRAY[
            overhead_s, work_s / pieces, work_s - work_s / pieces, slow_s, excess_s, -spread_s,
            failed_s
        ])
    FROM rest;
END;
