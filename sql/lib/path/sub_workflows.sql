-- ---
-- needs: [lib/path/critical_phases, lib/replay/costs, lib/replay/model]
-- guarded: [sub_workflow_causes]
-- ---

-- What slowed the sub-workflows on a run's critical path: the costliest cause in each of the three
-- that are on it for longest, or in a sub-workflow of theirs.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   sub_workflow: The name of the run that the cause is in.
--   finding: The finding that `explain` gives for it there.
--   cause: Its `cause`.
--   cost_s: What removing it would save there, and so at most here.
CREATE FUNCTION sub_workflow_causes(of_run integer)
RETURNS TABLE (sub_workflow text, finding text, cause text, cost_s float8)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
#variable_conflict use_column
DECLARE
    sub record;
BEGIN
    IF NOT EXISTS (SELECT FROM run WHERE parent_run_id = of_run) THEN
        RETURN;
    END IF;
    FOR sub IN
        SELECT run.run_id AS id, run.name, sum(phase.duration_s) AS critical_s
        FROM critical_phases(of_run) AS phase
        INNER JOIN event
            ON event.run_id = of_run AND event.kind = 'task.runs' AND event.task = phase.task_id
        INNER JOIN ident ON ident.run_id = of_run AND ident.id = event.data
        INNER JOIN run ON run.parent_run_id = of_run AND run.uid = ident.value
        GROUP BY run.run_id, run.name
        ORDER BY critical_s DESC
        LIMIT 3
    LOOP
        RETURN QUERY
        SELECT name, finding, cause, least(cost_s, sub.critical_s)
        FROM (
            SELECT sub.name, finding, cause, cost_s FROM finding_costs(sub.id, model_of(sub.id))
            WHERE is_significant AND finding != 'together'
            UNION ALL
            SELECT * FROM sub_workflow_causes(sub.id)
        ) AS found
        ORDER BY cost_s DESC
        LIMIT 1;
    END LOOP;
END
$$;
