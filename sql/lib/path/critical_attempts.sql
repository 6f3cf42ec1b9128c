-- ---
-- needs: [entities/attempt_stay, entities/task_role, lib/graph/task_graph, lib/util/runs]
-- public: [critical_attempts]
-- guarded: [path_starts]
-- ---

-- What critical_attempts() needs before its walk.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   last_task: The task that ended last, or the oldest that is still running.
--   waits: For each task or stage, the tasks that it waited for though no edge says so.
CREATE FUNCTION path_starts(of_run integer, OUT last_task integer, OUT waits jsonb)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH stage_end AS (
        SELECT DISTINCT ON (stage_id, attempt.attrs -> 'stage_try')
            stage_id,
            task_id
        FROM attempt INNER JOIN task USING (run_id, task_id)
        WHERE
            run_id = of_run AND outcome = 'succeeded' AND (SELECT has_entity(of_run, 'stage'))
        ORDER BY stage_id ASC, attempt.attrs -> 'stage_try', attempt.done_s DESC, ordinal DESC
    ),

    ended AS MATERIALIZED (
        SELECT
            array_agg(task_id ORDER BY done_s, ordinal) AS ids,
            array_agg(done_s ORDER BY done_s) AS times
        FROM task
        WHERE run_id = of_run AND state IN ('succeeded', 'failed') AND done_s IS NOT NULL
    ),

    waited AS (
        -- An engine holds back a task with no parent only to wait for another, as for a FINAL node.
        SELECT
            task_id AS child_id,
            (SELECT ids FROM ended)[width_bucket(coalesce(prepare_s, ready_s, start_s), (SELECT times FROM ended))] AS parent_id
        FROM attempt
        WHERE
            run_id = of_run AND try = 1
            AND NOT EXISTS (SELECT FROM edge WHERE run_id = of_run AND child_id = task_id)
            AND (SELECT NOT info ? 'submitted_by' FROM run WHERE run_id = of_run)
            AND (SELECT NOT has_entity(of_run, 'stage'))
        UNION ALL
        SELECT
            child_id,
            parent_id
        FROM recovery_edges(of_run)
        UNION ALL
        SELECT
            child_id,
            task_id
        FROM stage_order(of_run) INNER JOIN stage_end ON parent_id = stage_id
    )

    SELECT
        coalesce(
            (
                SELECT task_id FROM attempt INNER JOIN task USING (run_id, task_id)
                WHERE
                    run_id = of_run AND attempt.done_s IS NULL AND state = 'unfinished'
                    AND is_work(role)
                    AND (SELECT unfinished_tasks > 0 FROM run_summary WHERE run_id = of_run)
                ORDER BY arrived_s(attempt), ready_s, ordinal
                LIMIT 1
            ),
            (
                SELECT task_id FROM task
                WHERE run_id = of_run AND done_s IS NOT NULL AND is_work(role)
                ORDER BY done_s DESC, ordinal DESC
                LIMIT 1
            )
        ),
        (
            SELECT jsonb_object_agg(child_id, parents)
            FROM (
                SELECT
                    child_id,
                    array_agg(parent_id)::text AS parents
                FROM waited
                WHERE parent_id IS NOT NULL GROUP BY child_id
            ) AS listed
        );
END;

-- The attempts of a run's critical path. It starts at the attempt that ended last, and steps back
-- each time to the attempt that the present one waited for longest.
--
-- It reads only the rows that it passes, through indexes, so it is quick on a run of any size.
--
-- Example: SELECT * FROM critical_attempts(1) ORDER BY steps_to_end DESC
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   steps_to_end: 0 for the last attempt, 1 for the one before it, and so on.
--   task_id: The task.
--   try: The number of the attempt, from 1.
CREATE FUNCTION critical_attempts(of_run integer)
RETURNS TABLE (steps_to_end integer, task_id integer, try integer)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED SET enable_nestloop = on
AS $$
#variable_conflict use_column
DECLARE
    start CONSTANT record := path_starts(of_run);
    last_task CONSTANT integer := start.last_task;
    waits CONSTANT jsonb := start.waits;
BEGIN
    -- Only where time stands still can the walk come round, so `seen` goes back no further.
    RETURN QUERY
    WITH RECURSIVE reached AS (
        (
            SELECT
                0 AS steps, task_id, try, ready_s,
                coalesce(dispatch_s, start_s, abort_s, done_s, 'infinity') AS began_s,
                'infinity'::float8 AS earliest_s, '{}'::jsonb AS seen, '{}'::integer[] AS passed_on
            FROM attempt WHERE run_id = of_run AND task_id = last_task
            ORDER BY try DESC LIMIT 1
        )
        UNION ALL
        SELECT
            steps + 1, earlier.task_id, earlier.try, earlier.ready_s, earlier.began_s,
            least(earliest_s, reached.began_s), awaited.seen, awaited.passed_on || awaited.parents
        FROM reached
        CROSS JOIN LATERAL (
            SELECT
                reached.task_id
                || ARRAY(SELECT parent_id FROM edge WHERE run_id = of_run AND child_id = task_id)
                || (waits ->> task_id::text)::integer[]
                || (waits ->> stage_id::text)::integer[] AS parents,
                -- A recovery task is made when the task that needs it has all else that it awaits.
                CASE role WHEN 'recovery' THEN reached.passed_on ELSE '{}' END AS passed_on,
                CASE WHEN reached.began_s < earliest_s THEN '{}' ELSE reached.seen END
                || jsonb_build_object(task_id, reached.try) AS seen
            FROM task WHERE run_id = of_run AND task_id = reached.task_id
            LIMIT 1
        ) AS awaited
        CROSS JOIN LATERAL (
            SELECT
                task_id, try, ready_s,
                coalesce(dispatch_s, start_s, abort_s, done_s, 'infinity') AS began_s
            FROM (
                SELECT unnest(parents) AS id, reached.began_s AS by_s
                UNION ALL
                SELECT unnest(awaited.passed_on), reached.ready_s
            ) AS candidate
            CROSS JOIN LATERAL (
                SELECT * FROM attempt
                WHERE
                    run_id = of_run AND task_id = id
                    AND try < coalesce((awaited.seen ->> id::text)::integer, 2147483647)
                    AND by_s >= CASE
                        WHEN id = reached.task_id THEN least(dispatch_s, start_s, abort_s, done_s)
                        ELSE stopped_s(attempt)
                    END
                ORDER BY try DESC
                LIMIT 1
            ) AS latest
            ORDER BY coalesce(done_s, end_s, abort_s) DESC NULLS LAST, execution_s DESC, task_id
            LIMIT 1
        ) AS earlier
    )

    SELECT steps, task_id, try FROM reached;
END
$$;
