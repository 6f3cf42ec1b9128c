-- ---
-- needs: [entities/attempt_stay, entities/task_role]
-- public: [attempt_lanes, attempt_slices]
-- ---

-- Each dispatched attempt of a run, with the lowest lane of its worker that was free at dispatch.
-- Lanes are for drawing: no log says which core ran a task.
--
-- Example: SELECT * FROM attempt_lanes(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   task_id: The task.
--   try: The number of the attempt, from 1.
--   lane: The lane on its worker, from 1.
CREATE FUNCTION attempt_lanes(of_run integer)
RETURNS TABLE (task_id integer, try integer, lane integer)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    busy_until double precision[];
    previous_worker integer;
    stay record;
BEGIN
    FOR stay IN
        SELECT
            attempt.task_id,
            attempt.try,
            worker_id,
            arrived_s(attempt) AS from_s,
            coalesce(left_s(attempt), 'infinity') AS to_s
        FROM attempt
        INNER JOIN task USING (run_id, task_id)
        WHERE run_id = of_run AND is_work(role) AND arrived_s(attempt) IS NOT NULL
        ORDER BY worker_id, from_s, ordinal, attempt.try
    LOOP
        IF stay.worker_id IS DISTINCT FROM previous_worker THEN
            busy_until := '{}';
            previous_worker := stay.worker_id;
        END IF;
        lane := 1;
        WHILE busy_until[lane] > stay.from_s LOOP
            lane := lane + 1;
        END LOOP;
        busy_until[lane] := stay.to_s;
        task_id := stay.task_id;
        try := stay.try;
        RETURN NEXT;
    END LOOP;
END
$$;

-- Each attempt as a slice of a lane, for the exports. Times are in nanoseconds from the run's
-- origin.
--
-- Example: SELECT * FROM attempt_slices(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   task_id: The task.
--   try: The number of the attempt, from 1.
--   worker_id: The worker.
--   lane: The lane on its worker, from 1.
--   from_ns: When it took the lane.
--   start_ns: When its command began.
--   end_ns: When its command exited.
--   to_ns: When it left the lane.
--   is_last: Whether it is the last attempt of its task.
CREATE FUNCTION attempt_slices(of_run integer)
RETURNS TABLE (
    task_id integer, try integer, worker_id integer, lane integer,
    from_ns bigint, start_ns bigint, end_ns bigint, to_ns bigint, is_last boolean
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH stay AS (
        SELECT
            *,
            arrived_s(attempt) AS from_s,
            coalesce(
                left_s(attempt),
                (SELECT makespan_s FROM run WHERE run_id = of_run)
            ) AS to_s
        FROM attempt
        INNER JOIN attempt_lanes(of_run) USING (task_id, try)
        WHERE run_id = of_run
    )

    SELECT
        task_id,
        try,
        coalesce(worker_id, 0),
        lane,
        (1e9 * from_s)::bigint,
        (1e9 * greatest(from_s, least(coalesce(start_s, from_s), to_s)))::bigint,
        (1e9 * greatest(from_s, least(end_s, to_s)))::bigint,
        (1e9 * greatest(from_s, to_s))::bigint,
        try = max(try) OVER (PARTITION BY task_id)
    FROM stay;
END;
