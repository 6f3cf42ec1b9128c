-- ---
-- needs:
--   - entities/attempt_stay
--   - entities/task_role
--   - entities/transfer
--   - lib/graph/task_graph
--   - lib/replay/logged_workers
--   - lib/replay/types
--   - lib/replay/wasted_work
--   - lib/util/runs
--   - lib/util/thresholds
-- guarded: [logged_attempts]
-- ---

-- A run's attempts as the replay takes them from the tables.

-- Whether a time span touches a sample. A large run is cut into stretches, and only the start of
-- each is looked at.
--
-- Arguments:
--   from_s: The start of the span.
--   to_s: The end of the span.
--   stretch_s: The length of a stretch.
--   sample_s: The length of the sample at its start.
CREATE FUNCTION is_sampled(from_s float8, to_s float8, stretch_s float8, sample_s float8)
RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN from_s <= floor(to_s / stretch_s) * stretch_s + sample_s;

-- Each attempt that a task had to wait for, whether by an edge or as a recovery task.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   task_id: The task that waited.
--   parent_id: The task that it waited for.
--   parent_try: The attempt of that task which succeeded.
--   parent_end_s: When that attempt ended.
CREATE FUNCTION awaited_attempts(of_run integer)
RETURNS TABLE (task_id integer, parent_id integer, parent_try integer, parent_end_s float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        child_id,
        parent_id,
        try,
        stopped_s(attempt)
    FROM (
        SELECT
            parent_id,
            child_id
        FROM edge
        WHERE run_id = of_run
        UNION ALL
        SELECT * FROM recovery_edges(of_run)
    ) AS link
    INNER JOIN attempt ON run_id = of_run AND attempt.task_id = parent_id
    WHERE outcome = 'succeeded';
END;

-- The columns of `attempt` that are passed on. On Citus, a whole row has the type of its shard.
CREATE TYPE given_attempt AS (
    cores float8, memory_bytes bigint, disk_bytes bigint, request jsonb, usage jsonb,
    start_s float8, end_s float8, execution_s float8, outcome text
);

-- What an attempt took of its worker. An engine may grant more than was asked for, in proportion to
-- the cores. That is kept as a proportion, so that it also holds on a worker of another size.
--
-- Arguments:
--   given: The attempt.
--   offered: The row of its worker.
--   cores: The cores that it held.
CREATE FUNCTION need_of(given given_attempt, offered replay_worker, cores float8)
RETURNS replay_need
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN row(
    least(cores, (offered).cores),
    least((offered).memory_bytes, CASE
        WHEN (given).memory_bytes > 1.01 * (offered).memory_bytes * cores / (offered).cores
            THEN (given).memory_bytes
        ELSE coalesce(((given).request -> 'memory_bytes')::float8, 0)
        END),
    least((offered).disk_bytes, CASE
        WHEN (given).disk_bytes > 1.01 * (offered).disk_bytes * cores / (offered).cores
            THEN (given).disk_bytes
        ELSE coalesce(((given).request -> 'disk_bytes')::float8, 0)
        END),
    least((offered).gpus, coalesce(((given).request -> 'gpus')::float8, 0)),
    coalesce((given).cores >= (offered).cores AND NOT (given).request ? 'cores', FALSE),
    coalesce((given).memory_bytes >= 0.99 * (offered).memory_bytes * cores / (offered).cores, FALSE)
)::replay_need;

-- The attempts of a run that reached a worker, without libraries. A function call holds no cores of
-- its own, so it is given its library's cores over that library's slots. The first
-- call after a library is taken to have been dispatched with it.
--
-- Arguments:
--   of_run: The run's id.
--   stretch_s: The length of a stretch, as for is_sampled().
--   sample_s: The length of its sample.
--   resubmitted: The tasks of resubmitted_tasks().
CREATE FUNCTION logged_attempts(
    of_run integer, stretch_s float8, sample_s float8, resubmitted integer[]
)
RETURNS SETOF replay_attempt
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH logged AS MATERIALIZED (
        SELECT
            row(
                attempt.cores, attempt.memory_bytes, attempt.disk_bytes, request, usage,
                start_s, end_s, execution_s, outcome
            )::given_attempt AS given,
            task_id,
            try,
            worker_id,
            role,
            coalesce(category, '') AS category,
            coalesce(attempt.cores = 0, FALSE) AS is_call,
            least(ready_s, arrived_s(attempt)) AS ready_s,
            arrived_s(attempt) AS dispatch_s,
            greatest(arrived_s(attempt), sent_s) AS sent_s,
            coalesce(
                collected_s, reported_s, abort_s, attempt.done_s, (SELECT makespan_of(of_run))
            ) AS logged_done_s
        FROM attempt
        INNER JOIN task USING (run_id, task_id)
        WHERE
            run_id = of_run AND arrived_s(attempt) IS NOT NULL
            -- As an equality, so that the planner expects few rows and hashes those in its joins.
            AND 1 = (
                is_sampled(
                    arrived_s(attempt), coalesce(attempt.done_s, 'infinity'), stretch_s, sample_s
                )
                OR is_sampled(ready_s, ready_s, stretch_s, sample_s)
            )::integer
    ),

    -- Each worker's dispatches and collections, by the cores that had to be, or had been, given
    -- back.
    turnover AS (
        SELECT
            task_id,
            try,
            worker_id,
            dispatch_s,
            sum(held_cores(given)) OVER (PARTITION BY worker_id ORDER BY dispatch_s, task_id, try)
            - worker.cores - 1e-6 AS returned
        FROM logged
        INNER JOIN worker USING (worker_id)
        WHERE run_id = of_run AND NOT is_call
        UNION ALL
        SELECT
            task_id,
            try,
            worker_id,
            NULL,
            sum(held_cores(given)) OVER (PARTITION BY worker_id ORDER BY logged_done_s, task_id,
                try)
            - held_cores(given)
        FROM logged
        WHERE NOT is_call
    ),

    reuse AS (
        SELECT
            task_id,
            try,
            dispatch_s IS NULL AS is_collection,
            min(dispatch_s) OVER (PARTITION BY worker_id ORDER BY returned DESC) AS reused_s
        FROM turnover
    ),

    -- An engine may hand out an attempt's cores a moment before it logs that attempt's end.
    stay AS MATERIALIZED (
        SELECT
            logged.*,
            CASE
                WHEN logged_done_s - reused_s BETWEEN 0 AND threshold('latest_notice_s')
                    THEN greatest(sent_s, reused_s)
                ELSE logged_done_s
            END AS done_s
        FROM logged
        LEFT JOIN reuse ON logged.task_id = reuse.task_id AND logged.try = reuse.try
            AND is_collection
    ),

    after_library AS (
        SELECT
            task_id,
            try,
            lag(role) OVER on_worker = 'library' AS follows_library,
            lag(dispatch_s) OVER on_worker AS library_dispatch_s,
            lag(sent_s) OVER on_worker AS library_sent_s
        FROM stay
        WHERE is_call OR role = 'library'
        WINDOW on_worker AS (PARTITION BY worker_id ORDER BY dispatch_s)
    ),

    moved AS (
        SELECT
            task_id,
            try,
            sum(end_s - start_s) FILTER (WHERE route = 'from_manager') AS send_s,
            sum(end_s - start_s) FILTER (WHERE route = 'to_manager') AS fetch_s
        FROM transfer
        WHERE run_id = of_run AND task_id IN (SELECT task_id FROM stay)
        GROUP BY task_id, try
    ),

    released AS (
        SELECT
            task_id,
            try,
            max(parent_end_s) AS parents_end_s
        FROM stay
        INNER JOIN awaited_attempts(of_run) USING (task_id)
        WHERE parent_end_s <= dispatch_s
        GROUP BY task_id, try
    ),

    -- The most that any attempt of a category was measured to use.
    measured AS (
        SELECT
            category,
            max(((given).usage -> 'cpu_s')::float8 / nullif((given).execution_s, 0)) AS used_cores,
            max(((given).usage -> 'memory_bytes')::float8) AS used_memory_bytes,
            max(((given).usage -> 'disk_bytes')::float8) AS used_disk_bytes
        FROM stay
        WHERE (given).usage IS NOT NULL
        GROUP BY category
    ),

    placed AS (
        SELECT
            stay.*,
            as_replayed AS offered,
            CASE WHEN is_call
                THEN coalesce(library_cores / slots, 1) ELSE held_cores(given) END AS cores,
            greatest(ready_s, parents_end_s) AS release_s,
            CASE
                WHEN follows_library AND library_dispatch_s >= greatest(ready_s, parents_end_s)
                    THEN library_dispatch_s
                ELSE dispatch_s
            END AS begin_s,
            library_sent_s,
            least(greatest(sent_s, (given).start_s), done_s) AS start_s,
            greatest(sent_s, least((given).end_s, done_s)) AS end_s,
            coalesce(send_s, 0) AS send_s,
            coalesce(fetch_s, 0) AS fetch_s
        FROM stay
        INNER JOIN logged_workers(of_run) USING (worker_id)
        LEFT JOIN library_slots(of_run) USING (worker_id)
        LEFT JOIN after_library USING (task_id, try)
        LEFT JOIN moved USING (task_id, try)
        LEFT JOIN released USING (task_id, try)
        WHERE is_work(role)
    ),

    numbered AS MATERIALIZED (
        SELECT
            *,
            row_number() OVER (ORDER BY begin_s, ready_s, task_id, try)::integer AS id,
            need_of(given, offered, cores) AS need
        FROM placed
    )

    SELECT
        id,
        task_id,
        try,
        category,
        (offered).id,
        (given).outcome,
        wasted.finding,
        is_call,
        used_cores IS NOT NULL,
        try = 1 AND role != 'recovery',
        lag(id) OVER (PARTITION BY task_id ORDER BY id),
        ready_s,
        release_s,
        begin_s,
        CASE WHEN begin_s < dispatch_s THEN library_sent_s ELSE sent_s END,
        start_s,
        greatest(start_s, end_s),
        greatest(start_s, end_s, done_s - fetch_s),
        greatest(start_s, end_s, done_s),
        CASE WHEN begin_s < dispatch_s THEN library_sent_s - begin_s ELSE send_s END,
        greatest(0, (given).execution_s - ((given).usage -> 'run_s')::float8),
        need,
        row(
            least((need).cores, CASE
                WHEN is_call THEN (need).cores
                -- Measured use is never exact, so a tenth of a core is let pass.
                WHEN used_cores IS NOT NULL THEN greatest(1, ceil(used_cores - 0.1))
                ELSE coalesce(((given).request -> 'cores')::float8, 1)
                END),
            least((need).memory_bytes, coalesce(used_memory_bytes, 0)),
            least((need).disk_bytes, coalesce(used_disk_bytes, 0)),
            0,
            FALSE,
            FALSE
        )::replay_need
    FROM numbered
    LEFT JOIN measured USING (category)
    LEFT JOIN wasted_attempts(of_run, resubmitted) AS wasted USING (task_id, try);
END;
