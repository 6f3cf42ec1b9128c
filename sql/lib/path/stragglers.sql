-- ---
-- needs: [entities/task_role, lib/path/critical_attempts, lib/util/time]
-- guarded: [path_stragglers]
-- ---

-- The tasks on one run's critical path that took over twice their category's median.
--
-- Arguments:
--   of_run: The run's id.
--
-- Its columns are those of the view `straggler`.
CREATE FUNCTION path_stragglers(of_run integer)
RETURNS TABLE (
    task_id integer, task text, category text, stage_id integer, host text, peers bigint,
    execution_s float8, median_s float8, excess_s float8
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH ran AS MATERIALIZED (
        SELECT
            task_id,
            try,
            name,
            category,
            stage_id,
            worker_id,
            execution_s
        FROM attempt INNER JOIN task USING (run_id, task_id)
        WHERE
            run_id = of_run AND outcome = 'succeeded' AND is_users_task(role)
            AND execution_s IS NOT NULL
    ),

    usual AS (
        SELECT
            category,
            count(*) AS peers,
            percentile_cont(0.5) WITHIN GROUP (ORDER BY execution_s) AS median_s
        FROM ran
        GROUP BY category
    )

    SELECT
        task_id,
        ran.name,
        category,
        stage_id,
        worker.host,
        peers,
        execution_s,
        median_s,
        elapsed(median_s, execution_s)
    FROM critical_attempts(of_run)
    INNER JOIN ran USING (task_id, try)
    INNER JOIN usual USING (category)
    LEFT JOIN worker ON run_id = of_run AND ran.worker_id = worker.worker_id
    WHERE peers >= 3 AND execution_s > 2 * median_s;
END;
