-- ---
-- needs: [entities/stage_edge, lib/util/runs]
-- public: [stage_order, task_graph, recovery_edges]
-- ---

-- Which stages of a run waited for which. A stage waits for its parents by blocking edges. A stage
-- with no parent is taken to have waited for the last stage that ended before it was submitted.
--
-- Example: SELECT * FROM stage_order(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   parent_id: The stage that was waited for.
--   child_id: The stage that waited.
--   is_declared: Whether the log has that edge.
CREATE FUNCTION stage_order(of_run integer)
RETURNS TABLE (parent_id integer, child_id integer, is_declared boolean)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH ran AS MATERIALIZED (
        SELECT
            stage_id,
            min(least(prepare_s, ready_s, dispatch_s)) AS from_s,
            max(attempt.done_s) AS to_s
        FROM attempt INNER JOIN task USING (run_id, task_id)
        WHERE run_id = of_run AND stage_id IS NOT NULL AND (SELECT has_entity(of_run, 'stage'))
        GROUP BY stage_id
    ),

    declared AS MATERIALIZED (
        SELECT
            parent_id,
            child_id,
            is_blocking
        FROM stage_edge
        WHERE
            run_id = of_run AND parent_id IN (SELECT stage_id FROM ran)
            AND child_id IN (SELECT stage_id FROM ran)
    ),

    ended AS MATERIALIZED (
        SELECT
            array_agg(stage_id ORDER BY to_s, stage_id) AS ids,
            array_agg(to_s ORDER BY to_s) AS times
        FROM ran WHERE to_s > from_s
    )

    SELECT
        parent_id,
        child_id,
        TRUE
    FROM declared WHERE is_blocking
    UNION ALL
    SELECT
        (SELECT ids FROM ended)[width_bucket(from_s, (SELECT times FROM ended))],
        stage_id,
        FALSE
    FROM ran
    WHERE stage_id NOT IN (SELECT child_id FROM declared) AND from_s >= (SELECT times[1] FROM ended);
END;

-- The dependencies of a run's tasks. Each stage is a node too, which comes after its own tasks and
-- before the tasks that wait for it.
--
-- Example: SELECT * FROM task_graph(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   parent_id: A `task_id` or `stage_id`.
--   child_id: The task or stage that waits for it.
CREATE FUNCTION task_graph(of_run integer)
RETURNS TABLE (parent_id integer, child_id integer)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH staged AS MATERIALIZED (
        SELECT
            task_id,
            stage_id
        FROM task
        WHERE run_id = of_run AND stage_id IS NOT NULL AND (SELECT has_entity(of_run, 'stage'))
    )

    SELECT
        parent_id,
        child_id
    FROM edge WHERE run_id = of_run
    UNION ALL
    SELECT
        task_id,
        stage_id
    FROM staged
    UNION ALL
    SELECT
        parent_id,
        task_id
    FROM stage_order(of_run) INNER JOIN staged ON child_id = stage_id;
END;

-- Each recovery task of a run, with the tasks that read the files which it made again.
--
-- Example: SELECT * FROM recovery_edges(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   parent_id: The recovery task.
--   child_id: A task that reads its output.
CREATE FUNCTION recovery_edges(of_run integer)
RETURNS TABLE (parent_id integer, child_id integer)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT DISTINCT
        written.task,
        was_read.task
    FROM task
    INNER JOIN event AS written ON written.run_id = of_run AND task.task_id = written.task
    INNER JOIN event AS was_read ON was_read.run_id = of_run AND written.data = was_read.data
    WHERE
        task.run_id = of_run AND role = 'recovery' AND written.task != was_read.task
        AND written.kind = 'task.writes' AND was_read.kind = 'task.reads'
        AND (SELECT recovery_tasks > 0 FROM run_summary WHERE run_id = of_run);
END;
