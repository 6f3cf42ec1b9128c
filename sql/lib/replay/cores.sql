-- ---
-- needs: [entities/attempt_stay, entities/task_release, entities/task_role, lib/util/runs]
-- public: [usual_cores]
-- guarded: [usual_cores, core_uses]
-- ---

-- The mean number of cores that were connected while a run's tasks ran, or where the logs do not
-- say, the most that were in use at once.
--
-- Example: SELECT usual_cores(1)
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION usual_cores(of_run integer) RETURNS double precision
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH held AS NOT MATERIALIZED (
        SELECT
            arrived_s(attempt) AS from_s,
            coalesce(left_s(attempt), 'infinity') AS to_s,
            held_cores(attempt) AS cores
        FROM attempt
        WHERE run_id = of_run AND arrived_s(attempt) IS NOT NULL
    ),

    working AS MATERIALIZED (
        SELECT
            min(from_s) AS first_s,
            least(max(to_s), (SELECT makespan_s FROM run WHERE run_id = of_run)) AS last_s
        FROM held
    )

    SELECT greatest(1, coalesce(
        (
            SELECT sum(cores * greatest(0, least(leave_s, last_s) - greatest(join_s, first_s)))
                / nullif(min(last_s - first_s), 0)
            FROM worker CROSS JOIN working
            WHERE run_id = of_run AND join_s IS NOT NULL
        ),
        (
            SELECT max(in_use) FROM (
                SELECT sum(delta) OVER (ORDER BY at_s) AS in_use
                FROM (
                    SELECT
                        from_s AS at_s,
                        cores AS delta
                    FROM held
                    UNION ALL
                    SELECT
                        to_s,
                        -cores
                    FROM held
                ) AS change
            ) AS counted
        ),
        (SELECT sum(cores) FROM worker WHERE run_id = of_run)
        ));
END;

-- How many cores of one run were offered, busy and wanted, over time.
--
-- Arguments:
--   of_run: The run's id.
--
-- Its columns are those of the view `core_use`.
CREATE FUNCTION core_uses(of_run integer)
RETURNS TABLE (start_s float8, duration_s float8, cores float8, busy float8, waiting float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH sent AS MATERIALIZED (
        SELECT
            held_cores(attempt) AS cores,
            dispatch_s,
            CASE WHEN try = 1 THEN greatest(ready_s, released_s) END AS runnable_s,
            left_s(attempt) AS left_s
        FROM attempt
        INNER JOIN task USING (run_id, task_id)
        LEFT JOIN task_release USING (run_id, task_id)
        WHERE run_id = of_run AND dispatch_s IS NOT NULL AND is_work(role)
    ),

    offered AS MATERIALIZED (
        SELECT * FROM worker WHERE run_id = of_run AND join_s IS NOT NULL AND cores > 0
    ),

    change AS (
        SELECT
            join_s AS at_s,
            cores,
            0::float8 AS busy,
            0::float8 AS waiting
        FROM offered
        UNION ALL
        SELECT
            leave_s,
            -cores,
            0,
            0
        FROM offered WHERE leave_s IS NOT NULL
        UNION ALL
        SELECT
            runnable_s,
            0,
            0,
            cores
        FROM sent WHERE runnable_s < dispatch_s
        UNION ALL
        SELECT
            dispatch_s,
            0,
            cores,
            CASE WHEN runnable_s < dispatch_s THEN -cores ELSE 0 END
        FROM sent
        UNION ALL
        SELECT
            left_s,
            0,
            -cores,
            0
        FROM sent WHERE left_s IS NOT NULL
    )

    SELECT * FROM (
        SELECT
            at_s,
            coalesce(lead(at_s) OVER onward, (SELECT makespan_of(of_run))) - at_s AS length_s,
            sum(cores) OVER onward,
            sum(busy) OVER onward,
            sum(waiting) OVER onward
        FROM change
        WINDOW onward AS (ORDER BY at_s ROWS UNBOUNDED PRECEDING)
    ) AS level
    WHERE length_s > 0 AND EXISTS (SELECT FROM offered);
END;
