-- ---
-- public: [blocked_tasks]
-- ---

-- Each task of a run that has not succeeded, with what it holds up and what holds it up.
--
-- Example: SELECT * FROM blocked_tasks(1) ORDER BY descendants DESC
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   task_id: The task.
--   descendants: How many unfinished tasks wait for it, directly or not.
--   blocker_id: The furthest ancestor that holds it up, a failed one if there is any.
CREATE FUNCTION blocked_tasks(of_run integer)
RETURNS TABLE (task_id integer, descendants integer, blocker_id integer)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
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
    visited integer;
    child integer;
    next_to_visit integer := 1;
BEGIN
    WITH unsuccessful AS MATERIALIZED (
        SELECT task.task_id, state, row_number() OVER (ORDER BY ordinal)::integer AS n
        FROM task
        WHERE run_id = of_run AND state <> 'succeeded'
    ),

    link AS MATERIALIZED (
        SELECT parent.n AS parent, follower.n AS follower
        FROM edge
        INNER JOIN unsuccessful AS parent ON edge.parent_id = parent.task_id
        INNER JOIN unsuccessful AS follower ON edge.child_id = follower.task_id AND follower.state = 'unfinished'
        WHERE edge.run_id = of_run
    ),

    node AS (
        SELECT
            unsuccessful.*,
            coalesce(ins.edges, 0) AS ins,
            sum(coalesce(outs.edges, 0)) OVER (ORDER BY n) AS outs_so_far
        FROM unsuccessful
        LEFT JOIN (SELECT follower AS n, count(*) AS edges FROM link GROUP BY 1) AS ins USING (n)
        LEFT JOIN (SELECT parent AS n, count(*) AS edges FROM link GROUP BY 1) AS outs USING (n)
    )

    SELECT
        array_agg(node.task_id ORDER BY n),
        array_agg(state <> 'unfinished' ORDER BY n),
        array_agg(ins ORDER BY n),
        1 || array_agg(outs_so_far::integer + 1 ORDER BY n),
        ARRAY(SELECT follower FROM link ORDER BY parent),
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
    WHILE next_to_visit <= cardinality(sorted) LOOP
        visited := sorted[next_to_visit];
        next_to_visit := next_to_visit + 1;
        FOR e IN first_edge[visited]..first_edge[visited + 1] - 1 LOOP
            child := children[e];
            IF blocker[child] IS NULL OR NOT has_failed[blocker[child]] THEN
                blocker[child] := coalesce(blocker[visited], visited);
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
        visited := sorted[i];
        counts[visited] := 0;
        CONTINUE WHEN first_edge[visited] = first_edge[visited + 1];
        bits := nobody;
        FOR e IN first_edge[visited]..first_edge[visited + 1] - 1 LOOP
            child := children[e];
            bits := set_bit(coalesce(bits | below[child], bits), child - 1, 1);
            readers[child] := readers[child] - 1;
            IF readers[child] = 0 THEN
                below[child] := NULL;
            END IF;
        END LOOP;
        counts[visited] := bit_count(bits);
        IF readers[visited] > 0 THEN
            below[visited] := bits;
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
