-- ---
-- public: [schedule, longest_chain]
-- ---

-- A run's tasks as a graph, and how long that takes on some number of cores.

-- Lets an array hold arrays of several lengths.
CREATE DOMAIN time_block AS double precision[];

-- When each node of a DAG ends, if nodes run first come, first served.
--
-- Example: SELECT * FROM schedule('{1,2,3}', '{5,3,4}', '{1}', '{3}', slots => 2)
--
-- Arguments:
--   ids: The nodes, as positive numbers.
--   weights: How long each node takes.
--   parents: The first node of each edge.
--   children: The second node of each edge.
--   slots: How many slots there are, or null for no limit.
--   widths: The slots that each node holds. The default is one.
--   lags: For each node, how long its children wait after it has freed its slots.
--
-- Columns:
--   id: The node.
--   end_s: When it ends, its lag included.
CREATE FUNCTION schedule(
    ids integer[], weights float8[], parents integer[], children integer[],
    slots integer DEFAULT NULL, widths integer[] DEFAULT NULL, lags float8[] DEFAULT NULL
) RETURNS TABLE (id integer, end_s float8)
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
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

-- The greatest sum of weights along any path of a DAG.
--
-- Example: SELECT longest_chain('{1,2,3}', '{5,3,4}', '{1}', '{3}')
--
-- Arguments:
--   ids: The nodes, as positive numbers.
--   weights: How long each node takes.
--   parents: The first node of each edge.
--   children: The second node of each edge.
CREATE FUNCTION longest_chain(
    ids integer[], weights float8[], parents integer[], children integer[]
) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT coalesce(max(end_s), 0) FROM schedule(ids, weights, parents, children));
