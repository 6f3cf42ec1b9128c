-- ---
-- needs: [entities/attempt_stay, lib/graph/lanes, lib/graph/subgraphs, lib/path/critical_attempts]
-- stored: [attempts_to_draw, tasks_to_draw]
-- ---

-- What the timeline and the graph draw. Lanes and subgraphs take a loop over the whole run, so a
-- large run has them stored when it is loaded.

-- The rows of `drawn_attempt`, worked out. One that lasts at most 2^n seconds has the `reach` n,
-- and one that has not ended has -1.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION attempts_to_draw(of_run integer) RETURNS SETOF drawn_attempt
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        of_run,
        CASE
            WHEN coalesce(attempt.done_s, abort_s) IS NULL THEN -1
            ELSE ceil(ln(greatest(1, coalesce(attempt.done_s, abort_s) - arrived_s(attempt)))
                / ln(2::float8))
        END::integer,
        1,
        lane,
        try,
        (task_id, try) IN (
            SELECT
                path.task_id,
                path.try
            FROM critical_attempts(of_run) AS path
        ),
        role = 'recovery',
        arrived_s(attempt),
        start_s,
        end_s,
        coalesce(attempt.done_s, abort_s),
        execution_s,
        worker.name,
        task.name,
        category,
        outcome,
        reason
    FROM attempt
    INNER JOIN attempt_lanes(of_run) USING (task_id, try)
    INNER JOIN task USING (run_id, task_id)
    LEFT JOIN worker USING (run_id, worker_id)
    WHERE run_id = of_run;
END;

-- The rows of `drawn_task`, worked out.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION tasks_to_draw(of_run integer) RETURNS SETOF drawn_task
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        of_run,
        task_id,
        ordinal,
        subgraph,
        execution_s,
        failures,
        recoveries,
        task_id IN (SELECT task_id FROM critical_attempts(of_run)),
        task,
        category,
        state
    FROM subgraph_tasks(of_run);
END;

-- Stores both. So that a stretch of time can be read alone, a further row for each worker has the
-- number of its attempts, and its highest lane.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION store_drawing(of_run integer) RETURNS void
LANGUAGE plpgsql
AS $$
BEGIN
    INSERT INTO drawn_attempt SELECT * FROM attempts_to_draw(of_run);
    INSERT INTO drawn_attempt (run_id, reach, attempts, lane, worker)
    SELECT run_id, -2, count(*), max(lane), worker
    FROM drawn_attempt WHERE run_id = of_run
    GROUP BY run_id, worker;
    INSERT INTO drawn_task SELECT * FROM tasks_to_draw(of_run);
END
$$;

-- The stored attempts that may lie in a stretch of time.
--
-- Arguments:
--   of_run: The run's id.
--   low_s: The start of the stretch.
--   high_s: The end of the stretch.
CREATE FUNCTION drawn_between(of_run integer, low_s float8, high_s float8)
RETURNS SETOF drawn_attempt
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
BEGIN
    RETURN QUERY SELECT * FROM drawn_attempt WHERE run_id = of_run AND reach = -1;
    FOR power IN 0..coalesce((SELECT max(reach) FROM drawn_attempt WHERE run_id = of_run), -1) LOOP
        RETURN QUERY
        SELECT * FROM drawn_attempt
        WHERE run_id = of_run AND reach = power AND from_s BETWEEN low_s - 2 ^ power - 1 AND high_s;
    END LOOP;
END
$$;
