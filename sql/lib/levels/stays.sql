-- ---
-- needs: [entities/attempt_phase, entities/replica, entities/task_role]
-- stored: [state_stays, cache_stays]
-- ---

-- The stays behind the two step charts that have the most. Each raises a level while it lasts.

-- The attempts in each state, and the tasks that are done. A recovery task is not counted as done.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   series_id: Always 0.
--   y: The state, as a place among the columns of `task_concurrency`'s chart.
--   from_s: When the stay began.
--   to_s: When it ended, if it has.
--   amount: Always null, since stays are counted.
CREATE FUNCTION state_stays(of_run integer)
RETURNS TABLE (series_id integer, y integer, from_s float8, to_s float8, amount float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        0,
        CASE phase
            WHEN 'waiting' THEN 1 WHEN 'committing' THEN 2 WHEN 'executing' THEN 3
            WHEN 'sent' THEN 4 ELSE 5
        END,
        start_s,
        end_s,
        NULL::float8
    FROM attempt_phase
    WHERE
        run_id = of_run AND phase != 'preparing'
        AND task_id NOT IN (SELECT task_id FROM workless_task WHERE run_id = of_run)
    UNION ALL
    SELECT
        0,
        6,
        done_s,
        NULL,
        NULL
    FROM task
    WHERE run_id = of_run AND is_users_task(role);
END;

-- The files in each worker's cache. There are none if the logs omit removals.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   series_id: The worker.
--   y: Always 1.
--   from_s: When the file came.
--   to_s: When it went, if it has.
--   amount: Its bytes.
CREATE FUNCTION cache_stays(of_run integer)
RETURNS TABLE (series_id integer, y integer, from_s float8, to_s float8, amount float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        worker_id,
        1,
        add_s,
        drop_s,
        coalesce(size_bytes, 0)::float8
    FROM replica
    WHERE run_id = of_run AND (SELECT NOT notes ? 'removals' FROM run WHERE run_id = of_run);
END;

-- Bytes as a percentage of a disk. It is a whole number of 2^-32, so that shares add up and cancel
-- exactly.
--
-- Arguments:
--   bytes: What is on the disk.
--   disk_bytes: Its size.
CREATE FUNCTION disk_share(bytes float8, disk_bytes bigint) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN round(bytes * 429496729600::float8 / disk_bytes) / 4294967296::float8;
