-- Two computations that are a loop over arrays. As recursive queries they take quadratic time.

CREATE OR REPLACE FUNCTION task_components(of_run integer)
RETURNS TABLE (task_id integer, component integer)
LANGUAGE plpgsql STABLE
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
    RETURN QUERY
    SELECT task.task_id, root.leader_id
    FROM unnest(leader) WITH ORDINALITY AS root (leader_id, id)
    INNER JOIN task ON task.run_id = of_run AND task.task_id = root.id;
END
$$;
COMMENT ON FUNCTION task_components IS
'Each task of a run, with the lowest `task_id` that edges join it to.';

CREATE OR REPLACE FUNCTION attempt_lanes(of_run integer)
RETURNS TABLE (task_id integer, try integer, lane integer)
LANGUAGE plpgsql STABLE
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
            coalesce(dispatch_s, start_s) AS from_s,
            coalesce(least(reported_s, abort_s, collected_s, attempt.done_s), 'infinity') AS to_s
        FROM attempt
        INNER JOIN task USING (run_id, task_id)
        WHERE run_id = of_run AND role <> 'library' AND coalesce(dispatch_s, start_s) IS NOT NULL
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
COMMENT ON FUNCTION attempt_lanes IS
'Each dispatched attempt of a run, with the lowest lane of its worker that was free at dispatch. '
'Lanes are for drawing: no log says which core ran a task.';
