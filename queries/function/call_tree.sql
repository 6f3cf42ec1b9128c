-- ---
-- title: Call tree
-- description: >
--   One row per call path, summed over all workers, each after its caller. A TAU profile gives the
--   paths that TAU_CALLPATH_DEPTH let it record from the top.
-- caption: Each box lies under its caller, and is as wide as the time spent in it.
-- needs: [call_path]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   depth: {type: integer, default: 200, description: Deeper calls count only in their callers.}
-- columns:
--   function: {description: The last of the path.}
--   depth: {description: From 0.}
--   calls: {description: Those that ended.}
--   inclusive_s: {unit: seconds, description: Their time with what they called.}
--   exclusive_s: {unit: seconds, description: And without.}
--   open_calls: {description: Those that never ended.}
--   start_s: {unit: seconds, description: Where its box starts in a flame graph.}
--   span_s: {unit: seconds, description: "Its width there, with open calls up to the trace's end."}
--   path: {description: The functions from the top with a semicolon between.}
-- chart: {type: flame}
-- ---
WITH RECURSIVE placed AS (
    SELECT
        *,
        sum(span_ns) OVER (
            PARTITION BY parent ORDER BY span_ns DESC, function ASC
        ) - span_ns AS offset_ns,
        row_number() OVER (PARTITION BY parent ORDER BY span_ns DESC, function ASC) AS place
    FROM call_nodes(:run_id)
),

tree AS (
    SELECT
        node,
        0 AS depth,
        offset_ns AS start_ns,
        function AS path,
        ARRAY[place] AS places
    FROM placed
    -- The planner takes a CASE to keep many rows. It then hashes `placed` once, and does not read
    -- it again for each depth.
    WHERE CASE parent WHEN 0 THEN TRUE END

    UNION ALL

    SELECT
        placed.node,
        tree.depth + 1 AS depth,
        tree.start_ns + placed.offset_ns AS start_ns,
        tree.path || ';' || placed.function AS path,
        tree.places || placed.place AS places
    FROM tree
    INNER JOIN placed ON tree.node = placed.parent
    WHERE tree.depth < :depth
)

SELECT
    placed.function,
    tree.depth,
    placed.calls,
    placed.inclusive_ns / 1e9::float8 AS inclusive_s,
    placed.exclusive_ns / 1e9::float8 AS exclusive_s,
    placed.open_calls,
    tree.start_ns / 1e9::float8 AS start_s,
    placed.span_ns / 1e9::float8 AS span_s,
    tree.path
FROM tree
INNER JOIN placed USING (node)
ORDER BY tree.places;
