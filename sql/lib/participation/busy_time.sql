-- ---
-- needs:
--   - entities/lane
--   - entities/task_role
--   - lib/participation/activity_graph
--   - lib/util/runs
--   - lib/util/time
-- public: [busy_time]
-- ---

-- A run's working time. In a trace each moment counts for the innermost activity; without one,
-- attempts count for their category.
CREATE FUNCTION busy_time(of_run integer)
RETURNS TABLE (worker text, lane text, operator text, activity text, busy_s double precision)
LANGUAGE plpgsql STABLE
AS $$
BEGIN
    IF has_entity(of_run, 'activity') THEN
        RETURN QUERY
        SELECT own.worker, own.name, operator.value, named.value, seconds(summed.busy_ns)
        FROM (
            SELECT from_lane, name_id, operator_id, sum(end_ns - start_ns)::bigint AS busy_ns
            FROM trace_edges(of_run)
            WHERE from_lane = to_lane AND name_id IS NOT NULL AND NOT is_waiting
            GROUP BY from_lane, name_id, operator_id
        ) AS summed
        INNER JOIN public.lane AS own ON own.run_id = of_run AND summed.from_lane = own.lane_id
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
