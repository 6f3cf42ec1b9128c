-- A run's tasks as a graph, and how long that takes on some number of cores.

CREATE OR REPLACE FUNCTION schedule(
    ids integer[], weights float8[], parents integer[], children integer[],
    slots integer DEFAULT NULL, widths integer[] DEFAULT NULL, lags float8[] DEFAULT NULL
) RETURNS TABLE (id integer, end_s float8)
LANGUAGE plpgsql IMMUTABLE
AS $$
DECLARE
    size CONSTANT integer := (SELECT max(each) FROM unnest(ids) AS each);
    released float8[] := array_fill(0, ARRAY[coalesce(size, 1)]);
    waits_for integer[] := released;
    place integer[] := released;
    -- A node's edges are a list: its first, and each edge's next.
    first_edge integer[] := released;
    next_edge integer[] := '{}';
    ready integer[] := '{}';
    -- When each slot comes free, in order. The list is cut into blocks, so that a change copies one
    -- block and not all. Infinity stands at its end, so that it is never empty.
    block_size CONSTANT integer := 128;
    blocks time_block[];
    block_starts float8[];
    block float8[];
    b integer;
    width integer;
    wanted integer;
    taken integer;
    at integer;
    e integer;
BEGIN
    FOR i IN 1..coalesce(ceil(slots::float8 / block_size), 0) LOOP
        blocks[i] := array_fill(0, ARRAY[least(block_size, slots - (i - 1) * block_size)]);
        block_starts[i] := 0;
    END LOOP;
    block_starts := block_starts || 'infinity'::float8;
    blocks[cardinality(block_starts)] := '{infinity}';
    FOR i IN 1..coalesce(cardinality(parents), 0) LOOP
        next_edge[i] := first_edge[parents[i]];
        first_edge[parents[i]] := i;
        waits_for[children[i]] := waits_for[children[i]] + 1;
    END LOOP;
    FOR i IN 1..coalesce(cardinality(ids), 0) LOOP
        place[ids[i]] := i;
        IF waits_for[ids[i]] = 0 THEN
            ready := array_append(ready, ids[i]);
        END IF;
    END LOOP;
    FOR i IN 1..coalesce(cardinality(ids), 0) LOOP
        id := ready[i];
        EXIT WHEN id IS NULL; -- what is left lies on a cycle
        IF slots IS NULL OR weights[place[id]] = 0 THEN
            end_s := released[id] + weights[place[id]];
        ELSE
            -- It takes the slots that came free last, and leaves earlier ones to earlier tasks.
            width := least(slots, coalesce(widths[place[id]], 1));
            end_s := released[id];
            wanted := width;
            WHILE wanted > 0 LOOP
                b := greatest(1, width_bucket(released[id], block_starts));
                block := blocks[b];
                at := width_bucket(released[id], block);
                IF at = 0 THEN
                    -- None is free yet, so it waits for the earliest.
                    at := least(wanted, cardinality(block));
                    end_s := block[at];
                END IF;
                taken := least(wanted, at);
                wanted := wanted - taken;
                IF taken < cardinality(block) THEN
                    block := block[:at - taken] || block[at + 1:];
                    blocks[b] := block;
                    block_starts[b] := block[1];
                ELSE
                    blocks := blocks[:b - 1] || blocks[b + 1:];
                    block_starts := block_starts[:b - 1] || block_starts[b + 1:];
                END IF;
            END LOOP;
            end_s := end_s + weights[place[id]];

            b := greatest(1, width_bucket(end_s, block_starts));
            block := blocks[b];
            at := width_bucket(end_s, block);
            block := block[:at] || array_fill(end_s, ARRAY[width]) || block[at + 1:];
            block_starts[b] := block[1];
            IF cardinality(block) <= 2 * block_size THEN
                blocks[b] := block;
            ELSE
                at := cardinality(block) / 2;
                blocks := blocks[:b - 1] || ARRAY[block[:at]::time_block, block[at + 1:]::time_block]
                    || blocks[b + 1:];
                block_starts := block_starts[:b] || block[at + 1] || block_starts[b + 1:];
            END IF;
        END IF;
        end_s := end_s + coalesce(lags[place[id]], 0);
        RETURN NEXT;
        e := first_edge[id];
        WHILE e > 0 LOOP
            released[children[e]] := greatest(released[children[e]], end_s);
            waits_for[children[e]] := waits_for[children[e]] - 1;
            IF waits_for[children[e]] = 0 THEN
                ready := array_append(ready, children[e]);
            END IF;
            e := next_edge[e];
        END LOOP;
    END LOOP;
END
$$;
COMMENT ON FUNCTION schedule IS
'When each node of a DAG ends, first come first served on `slots`, or with no limit. A node holds '
'its width in slots for its weight, and its children wait for its lag too.';

CREATE OR REPLACE FUNCTION longest_chain(
    ids integer[], weights float8[], parents integer[], children integer[]
) RETURNS double precision
LANGUAGE sql IMMUTABLE
RETURN (SELECT coalesce(max(end_s), 0) FROM schedule(ids, weights, parents, children));
COMMENT ON FUNCTION longest_chain IS 'The greatest sum of weights along any path of a DAG.';

CREATE OR REPLACE FUNCTION stage_order(of_run integer)
RETURNS TABLE (parent_id integer, child_id integer, is_declared boolean)
LANGUAGE sql STABLE
AS $$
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
        SELECT parent_id, child_id, is_blocking FROM stage_edge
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

    SELECT parent_id, child_id, TRUE FROM declared WHERE is_blocking
    UNION ALL
    SELECT (SELECT ids FROM ended)[width_bucket(from_s, (SELECT times FROM ended))], stage_id, FALSE
    FROM ran
    WHERE stage_id NOT IN (SELECT child_id FROM declared) AND from_s >= (SELECT times[1] FROM ended)
$$;
COMMENT ON FUNCTION stage_order IS
'Which stages of a run waited for which: by a blocking edge, or for one with no parent, by having '
'been submitted when the other was the last to have ended.';

CREATE OR REPLACE FUNCTION task_graph(of_run integer)
RETURNS TABLE (parent_id integer, child_id integer)
LANGUAGE sql STABLE
AS $$
    WITH staged AS MATERIALIZED (
        SELECT task_id, stage_id FROM task
        WHERE run_id = of_run AND stage_id IS NOT NULL AND (SELECT has_entity(of_run, 'stage'))
    )

    SELECT parent_id, child_id FROM edge WHERE run_id = of_run
    UNION ALL
    SELECT task_id, stage_id FROM staged
    UNION ALL
    SELECT parent_id, task_id FROM stage_order(of_run) INNER JOIN staged ON child_id = stage_id
$$;
COMMENT ON FUNCTION task_graph IS
'A run''s edges, with each `stage_id` as a node that comes after its tasks and before those that '
'wait for it.';

CREATE OR REPLACE FUNCTION usual_cores(of_run integer) RETURNS double precision
LANGUAGE sql STABLE
AS $$
    WITH held AS NOT MATERIALIZED (
        SELECT
            coalesce(dispatch_s, start_s) AS from_s,
            coalesce(least(end_s, abort_s, done_s), 'infinity') AS to_s,
            coalesce(nullif(cores, 0), 1) AS cores
        FROM attempt
        WHERE run_id = of_run AND coalesce(dispatch_s, start_s) IS NOT NULL
    ),

    working AS MATERIALIZED (
        SELECT
            min(from_s) AS first_s,
            least(max(to_s), (SELECT makespan_s FROM run WHERE run_id = of_run)) AS last_s
        FROM held
    )

    SELECT greatest(1, coalesce(
        (
            SELECT
                sum(cores * greatest(0, least(leave_s, last_s) - greatest(join_s, first_s)))
                / nullif(min(last_s - first_s), 0)
            FROM worker CROSS JOIN working
            WHERE run_id = of_run AND join_s IS NOT NULL
        ),
        (
            SELECT max(in_use) FROM (
                SELECT sum(delta) OVER (ORDER BY at_s) AS in_use
                FROM (
                    SELECT from_s AS at_s, cores AS delta FROM held
                    UNION ALL
                    SELECT to_s, -cores FROM held
                ) AS change
            ) AS counted
        ),
        (SELECT sum(cores) FROM worker WHERE run_id = of_run)
    ))
$$;
COMMENT ON FUNCTION usual_cores IS
'The mean number of cores that were connected while a run''s tasks ran, or where the logs do not '
'say, the most that were in use at once.';

CREATE OR REPLACE FUNCTION makespan_estimates(of_run integer, wanted integer[])
RETURNS TABLE (cores integer, estimate_s float8, chain_s float8, work_s float8)
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    own CONSTANT integer := round(usual_cores(of_run));
    ids integer[];
    widths integer[];
    executions float8[];
    holds float8[];
    lags float8[];
    parents integer[];
    children integer[];
    held_s float8;
    unlimited_s float8;
    replayed_s float8;
    rest_s float8;
BEGIN
    WITH node AS (
        SELECT
            task_id AS id, ordinal, execution_s,
            ceil(coalesce(nullif(attempt.cores, 0), 1))::integer AS width,
            coalesce(
                coalesce(reported_s, end_s, attempt.done_s) - coalesce(dispatch_s, start_s),
                execution_s
            ) AS hold_s,
            attempt.done_s - coalesce(reported_s, end_s) + coalesce(ready_s - prepare_s, 0) AS lag_s
        FROM task
        LEFT JOIN attempt USING (run_id, task_id)
        WHERE run_id = of_run AND role IN ('user', 'auxiliary') AND coalesce(try, 0) = tries
        UNION ALL
        SELECT DISTINCT stage_id, 0, 0::float8, 1, 0::float8, 0::float8 FROM task
        WHERE run_id = of_run AND stage_id IS NOT NULL AND (SELECT has_entity(of_run, 'stage'))
        ORDER BY ordinal, id
    )

    SELECT
        array_agg(id), array_agg(width), array_agg(greatest(0, execution_s)),
        array_agg(greatest(0, hold_s)), array_agg(greatest(0, lag_s)),
        elapsed(0, sum(execution_s * width)), sum(hold_s * width)
    INTO ids, widths, executions, holds, lags, work_s, held_s
    FROM node;
    IF coalesce(work_s, 0) = 0 THEN
        RETURN;
    END IF;

    -- schedule() follows a node's edges last to first, which is then the order of submission.
    SELECT array_agg(parent_id), array_agg(child_id) INTO parents, children
    FROM (SELECT * FROM task_graph(of_run) ORDER BY child_id DESC, parent_id) AS sorted;
    chain_s := elapsed(0, longest_chain(ids, executions, parents, children));
    -- Stages that stream to one another all run at once, whatever the number of cores.
    IF EXISTS (SELECT FROM stage_edge WHERE run_id = of_run AND NOT is_blocking) THEN
        RETURN QUERY SELECT each, NULL::float8, chain_s, work_s FROM unnest(wanted) AS each;
        RETURN;
    END IF;

    unlimited_s := (SELECT max(end_s) FROM schedule(ids, holds, parents, children, lags => lags));
    FOREACH cores IN ARRAY own || array_remove(wanted, own) LOOP
        replayed_s := CASE
            WHEN cores IS NULL THEN unlimited_s
            -- Any greedy schedule lies between the larger of these two and their sum.
            WHEN least(unlimited_s, held_s / cores) < 0.2 * greatest(unlimited_s, held_s / cores)
                AND cardinality(ids) > 10000
                THEN greatest(unlimited_s, held_s / cores) + least(unlimited_s, held_s / cores) / 2
            ELSE (
                SELECT max(end_s) FROM schedule(ids, holds, parents, children, cores, widths, lags)
            )
        END;
        -- What the replay of the run itself leaves unexplained is taken to stay as it was.
        rest_s := coalesce(rest_s, (SELECT makespan_s FROM run WHERE run_id = of_run) - replayed_s);
        estimate_s := elapsed(0, CASE
            WHEN cores = own THEN replayed_s + rest_s
            ELSE greatest(replayed_s + rest_s, chain_s, work_s / cores)
        END);
        IF cores <> own IS NOT FALSE OR own = ANY(wanted) THEN
            RETURN NEXT;
        END IF;
    END LOOP;
END
$$;
COMMENT ON FUNCTION makespan_estimates IS
'A run''s makespan on each of some numbers of cores, where null is no limit, with its longest '
'chain of execution and its work in core-seconds.';
