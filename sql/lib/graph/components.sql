-- ---
-- public: [task_components]
-- ---

-- For each `task_id` of a run, the lowest in its connected subgraph. It is a loop, since a
-- recursive query would take quadratic time.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION component_leaders(of_run integer) RETURNS integer[]
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    -- A union-find forest, indexed by task_id. A task's leader never has a higher id than it.
    leader integer[] := ARRAY(
        SELECT generate_series(1, (SELECT max(task.task_id) FROM task WHERE run_id = of_run))
    );
    a integer;
    b integer;
BEGIN
    FOR a, b IN SELECT parent_id, child_id FROM edge WHERE run_id = of_run LOOP
        WHILE leader[a] <> a LOOP
            leader[a] := leader[leader[a]];
            a := leader[a];
        END LOOP;
        WHILE leader[b] <> b LOOP
            leader[b] := leader[leader[b]];
            b := leader[b];
        END LOOP;
        leader[greatest(a, b)] := least(a, b);
    END LOOP;
    FOR id IN 1..coalesce(cardinality(leader), 0) LOOP
        leader[id] := leader[leader[id]];
    END LOOP;
    RETURN leader;
END
$$;

-- The connected subgraphs of a run.
--
-- Example: SELECT component, count(*) FROM task_components(1) GROUP BY component
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   task_id: The task.
--   component: The lowest `task_id` in its subgraph.
CREATE FUNCTION task_components(of_run integer)
RETURNS TABLE (task_id integer, component integer)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        task_id,
        (SELECT component_leaders(of_run))[task_id]
    FROM task
    WHERE run_id = of_run;
END;
