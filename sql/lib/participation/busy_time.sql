-- ---
-- needs:
--   - entities/lane
--   - entities/task_role
--   - lib/participation/activity_graph
--   - lib/util/runs
--   - lib/util/time
-- public: [busy_time]
-- ---

-- The time that a run's workers spent working. In a trace, each moment counts for the innermost
-- activity. In any other run, each attempt counts for its category.
--
-- Example: SELECT worker, sum(busy_s) FROM busy_time(1) GROUP BY worker
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   worker: The name of the worker.
--   lane: The name of the thread or core.
--   operator: The operator or category.
--   activity: The kind of activity.
--   busy_s: The time spent on it.
CREATE FUNCTION busy_time(of_run integer)
RETURNS TABLE (worker text, lane text, operator text, activity text, busy_s double precision)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
BEGIN
    IF has_entity(of_run, 'activity') THEN
        RETURN QUERY
        SELECT busy_lane.worker, busy_lane.name, operator.value, named.value, seconds(summed.busy_ns)
        FROM (
            SELECT from_lane, name_id, operator_id, sum(end_ns - start_ns)::bigint AS busy_ns
            FROM trace_edges(of_run)
            WHERE from_lane = to_lane AND name_id IS NOT NULL AND NOT is_waiting
            GROUP BY from_lane, name_id, operator_id
        ) AS summed
        INNER JOIN public.lane AS busy_lane ON busy_lane.run_id = of_run AND summed.from_lane = busy_lane.lane_id
        LEFT JOIN ident AS named ON named.run_id = of_run AND summed.name_id = named.id
        LEFT JOIN ident AS operator
            ON operator.run_id = of_run AND summed.operator_id = operator.id;
    ELSE
        RETURN QUERY
        SELECT
            host.name, host.name, task.category, 'Processing',
            elapsed(0, sum(coalesce((usage -> 'busy_s')::double precision, execution_s)))
        FROM attempt
        INNER JOIN task USING (run_id, task_id)
        LEFT JOIN public.worker AS host USING (run_id, worker_id)
        WHERE run_id = of_run AND is_work(role) AND execution_s IS NOT NULL
        GROUP BY host.name, task.category;
    END IF;
END
$$;
