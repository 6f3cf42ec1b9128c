-- ---
-- needs: [entities/attempt_stay, lib/replay/types]
-- ---
-- A run's workers as the replay takes them from the tables.

-- The workers that ran libraries. A library has a slot for each of its cores, unless more function
-- calls were seen there at once.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   worker_id: The worker.
--   library_cores: The cores that its libraries held.
--   slots: How many function calls they serve at once.
CREATE FUNCTION library_slots(of_run integer)
RETURNS TABLE (worker_id integer, library_cores float8, slots float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH library AS MATERIALIZED (
        SELECT
            worker_id,
            sum(cores)::float8 AS cores
        FROM attempt
        INNER JOIN task USING (run_id, task_id)
        WHERE
            run_id = of_run AND role = 'library' AND cores > 0
            AND (SELECT library_tasks > 0 FROM run_summary WHERE run_id = of_run)
        GROUP BY worker_id
    ),

    calls_at_once AS (
        SELECT
            worker_id,
            sum(step) OVER (PARTITION BY worker_id ORDER BY at_s) AS calls
        FROM (
            SELECT
                worker_id,
                unnest(ARRAY[dispatch_s, coalesce(left_s(attempt), 'infinity')]) AS at_s,
                unnest(ARRAY[1, -1]) AS step
            FROM attempt
            WHERE
                run_id = of_run AND cores = 0 AND dispatch_s IS NOT NULL
                AND EXISTS (SELECT FROM library)
        ) AS change
    )

    SELECT
        worker_id,
        cores,
        greatest(cores, max(calls))
    FROM library
    LEFT JOIN calls_at_once USING (worker_id)
    GROUP BY worker_id, cores;
END;

-- The workers that offered cores, in the order of their arrival.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   worker_id: The worker.
--   as_replayed: What the replay knows of it, less its slowness and what delayed its connection.
CREATE FUNCTION logged_workers(of_run integer)
RETURNS TABLE (worker_id integer, as_replayed replay_worker)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH offered AS MATERIALIZED (
        SELECT
            *,
            row_number() OVER (ORDER BY join_s, worker_id)::integer AS id
        FROM worker
        WHERE run_id = of_run AND join_s IS NOT NULL AND cores > 0
    ),

    -- A loss may be noticed only after the worker's replacement has come.
    last_heard AS (
        SELECT
            worker_id,
            max(reported_s) FILTER (WHERE outcome = 'succeeded') AS heard_s
        FROM attempt
        WHERE run_id = of_run AND EXISTS (SELECT FROM offered WHERE leave_reason = 'lost')
        GROUP BY worker_id
    ),

    level AS (
        SELECT sum(step) OVER (ORDER BY at_s) AS workers
        FROM (
            SELECT
                unnest(ARRAY[
                    join_s,
                    coalesce(CASE WHEN leave_reason = 'lost' THEN heard_s END, leave_s, 'infinity')
                ]) AS at_s,
                unnest(ARRAY[1, -1]) AS step
            FROM offered
            LEFT JOIN last_heard USING (worker_id)
        ) AS change
    )

    SELECT
        worker_id,
        row(
            id,
            join_s,
            CASE
                WHEN leave_s < (SELECT max(dispatch_s) FROM attempt WHERE run_id = of_run)
                    THEN leave_s
                ELSE 'infinity'
            END,
            cores,
            coalesce(nullif(memory_bytes, 0)::float8, 'infinity'),
            coalesce(nullif(disk_bytes, 0)::float8, 'infinity'),
            coalesce((attrs -> 'gpus')::float8, 'infinity'),
            coalesce(slots, 'infinity'),
            1,
            leave_reason = 'lost',
            id > (SELECT max(workers) FROM level),
            NULL,
            NULL
        )::replay_worker
    FROM offered
    LEFT JOIN library_slots(of_run) USING (worker_id);
END;

-- The workers of logged_workers(), each with its slowness.
--
-- Arguments:
--   of_run: The run's id.
--   slowness: That of slowness_by_place().
CREATE FUNCTION paced_workers(of_run integer, slowness jsonb) RETURNS replay_worker[]
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT array_agg(
        row(
            (own).id, (own).join_s, (own).leave_s, (own).cores, (own).memory_bytes,
            (own).disk_bytes,
            (own).gpus, (own).call_slots,
            coalesce(slowness -> host, slowness -> name, '1')::float8,
            (own).is_lost, (own).is_replacement, NULL, NULL
        )::replay_worker
        ORDER BY (own).id
    )
    FROM logged_workers(of_run) AS logged (worker_id, own)
    INNER JOIN worker ON run_id = of_run AND logged.worker_id = worker.worker_id;
END;

-- The most cores that a run's pool had.
--
-- Arguments:
--   workers: Its workers.
CREATE FUNCTION pool_cores(workers replay_worker[]) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT sum(cores) FROM unnest(workers) WHERE NOT is_replacement);
