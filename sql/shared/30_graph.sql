-- Computations that are a loop over arrays. As recursive queries they take quadratic time.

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

CREATE OR REPLACE FUNCTION blocked_tasks(of_run integer)
RETURNS TABLE (task_id integer, descendants integer, blocker_id integer)
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    -- The tasks that have not succeeded are numbered from 1, and these are indexed by that.
    ids integer[];
    has_failed boolean[];
    first_edge integer[];
    parents_left integer[];
    blocker integer[];
    counts integer[];
    below varbit[];
    -- The children of task n are children[first_edge[n] : first_edge[n + 1] - 1].
    children integer[];
    sorted integer[] := '{}';
    readers integer[];
    width integer;
    nobody varbit;
    bits varbit;
    own integer;
    child integer;
    at integer := 1;
BEGIN
    WITH open AS MATERIALIZED (
        SELECT task.task_id, state, row_number() OVER (ORDER BY ordinal)::integer AS n
        FROM task
        WHERE run_id = of_run AND state <> 'succeeded'
    ),

    link AS MATERIALIZED (
        SELECT parent.n AS parent, kid.n AS kid
        FROM edge
        INNER JOIN open AS parent ON edge.parent_id = parent.task_id
        INNER JOIN open AS kid ON edge.child_id = kid.task_id AND kid.state = 'unfinished'
        WHERE edge.run_id = of_run
    ),

    node AS (
        SELECT
            open.*,
            coalesce(ins.edges, 0) AS ins,
            sum(coalesce(outs.edges, 0)) OVER (ORDER BY n) AS outs_so_far
        FROM open
        LEFT JOIN (SELECT kid AS n, count(*) AS edges FROM link GROUP BY 1) AS ins USING (n)
        LEFT JOIN (SELECT parent AS n, count(*) AS edges FROM link GROUP BY 1) AS outs USING (n)
    )

    SELECT
        array_agg(node.task_id ORDER BY n),
        array_agg(state <> 'unfinished' ORDER BY n),
        array_agg(ins ORDER BY n),
        1 || array_agg(outs_so_far::integer + 1 ORDER BY n),
        ARRAY(SELECT kid FROM link ORDER BY parent),
        count(*)
    INTO ids, has_failed, parents_left, first_edge, children, width
    FROM node;
    IF width = 0 THEN
        RETURN;
    END IF;

    -- Parents first. A task on a cycle is never reached, and gets nulls.
    readers := parents_left;
    blocker := array_fill(NULL::integer, ARRAY[width]);
    counts := blocker;
    sorted := ARRAY(SELECT n FROM unnest(parents_left) WITH ORDINALITY AS t (ins, n) WHERE ins = 0);
    WHILE at <= cardinality(sorted) LOOP
        own := sorted[at];
        at := at + 1;
        FOR e IN first_edge[own]..first_edge[own + 1] - 1 LOOP
            child := children[e];
            IF blocker[child] IS NULL OR NOT has_failed[blocker[child]] THEN
                blocker[child] := coalesce(blocker[own], own);
            END IF;
            parents_left[child] := parents_left[child] - 1;
            IF parents_left[child] = 0 THEN
                sorted := sorted || child;
            END IF;
        END LOOP;
    END LOOP;

    -- Children first, each with the set of its descendants, which goes once its parents have it.
    nobody := repeat('0', width)::varbit;
    below := array_fill(NULL::varbit, ARRAY[width]);
    FOR i IN REVERSE cardinality(sorted)..1 LOOP
        own := sorted[i];
        counts[own] := 0;
        CONTINUE WHEN first_edge[own] = first_edge[own + 1];
        bits := nobody;
        FOR e IN first_edge[own]..first_edge[own + 1] - 1 LOOP
            child := children[e];
            bits := set_bit(coalesce(bits | below[child], bits), child - 1, 1);
            readers[child] := readers[child] - 1;
            IF readers[child] = 0 THEN
                below[child] := NULL;
            END IF;
        END LOOP;
        counts[own] := bit_count(bits);
        IF readers[own] > 0 THEN
            below[own] := bits;
        END IF;
    END LOOP;
    FOR n IN 1..width LOOP
        task_id := ids[n];
        descendants := counts[n];
        blocker_id := ids[blocker[n]];
        RETURN NEXT;
    END LOOP;
END
$$;
COMMENT ON FUNCTION blocked_tasks IS
'Each task of a run that has not succeeded, with how many unfinished tasks wait for it, directly '
'or not, and the furthest ancestor that holds it up, a failed one if there is any.';

CREATE OR REPLACE FUNCTION attempt_slices(of_run integer)
RETURNS TABLE (
    task_id integer, try integer, worker_id integer, lane integer,
    from_ns bigint, start_ns bigint, end_ns bigint, to_ns bigint, is_last boolean
)
LANGUAGE sql STABLE
AS $$
    WITH stay AS (
        SELECT
            *,
            coalesce(dispatch_s, start_s) AS from_s,
            coalesce(
                least(reported_s, abort_s, collected_s, done_s),
                (SELECT makespan_s FROM run WHERE run_id = of_run)
            ) AS to_s
        FROM attempt
        INNER JOIN attempt_lanes(of_run) USING (task_id, try)
        WHERE run_id = of_run
    )

    SELECT
        task_id, try, coalesce(worker_id, 0), lane,
        (1e9 * from_s)::bigint,
        (1e9 * greatest(from_s, least(coalesce(start_s, from_s), to_s)))::bigint,
        (1e9 * greatest(from_s, least(end_s, to_s)))::bigint,
        (1e9 * greatest(from_s, to_s))::bigint,
        try = max(try) OVER (PARTITION BY task_id)
    FROM stay
$$;
COMMENT ON FUNCTION attempt_slices IS
'For exports: the time for which each attempt holds its lane, and within that its execution, in '
'nanoseconds from the run''s origin.';
