-- One subgraph, by default the one with most of the critical path, or with :view_path only that
-- path. Above 60 tasks, each category is one node, unless it is among :view_open. An open one shows
-- 60 at a time, those on the critical path or in trouble first. A link is [source, target, the
-- edges that it stands for, whether the critical path takes one of them].
WITH member AS MATERIALIZED (
    SELECT
        task_id,
        ordinal,
        subgraph,
        execution_s,
        failures::integer,
        recoveries::integer,
        is_critical,
        state,
        task,
        coalesce(category, '') AS category
    FROM ({{source}}) AS source
),

part AS MATERIALIZED (
    SELECT
        subgraph,
        count(*) AS tasks,
        sum(failures) AS failures,
        count(*) FILTER (WHERE is_critical) AS critical
    FROM member
    GROUP BY subgraph, NULL::xid
),

chosen AS MATERIALIZED (
    SELECT coalesce(nullif(:view_group, 0), subgraph) AS subgraph
    FROM part
    ORDER BY part.critical DESC, part.subgraph ASC
    LIMIT 1
),

drawn AS NOT MATERIALIZED (
    SELECT * FROM member
    WHERE CASE WHEN :view_path THEN is_critical ELSE subgraph = (SELECT subgraph FROM chosen) END
),

kind AS MATERIALIZED (
    SELECT
        category,
        alike,
        least(rank, 61)::integer AS fold,
        all_tasks <= 60 OR (alike = 1 AND rank <= 60) AS is_all_open,
        CASE WHEN alike > :view_offset THEN :view_offset ELSE 0 END AS skipped
    FROM (
        SELECT
            category,
            count(*) AS alike,
            sum(count(*)) OVER () AS all_tasks,
            row_number() OVER (ORDER BY count(*) DESC, category ASC) AS rank
        FROM drawn
        GROUP BY category, NULL::xid -- as in line.sql
    ) AS ranked
),

opened AS MATERIALIZED (
    SELECT task_id
    FROM (
        SELECT
            task_id,
            is_all_open,
            row_number() OVER (
                PARTITION BY category
                ORDER BY is_critical DESC, state = 'succeeded', failures DESC, ordinal ASC
            ) - skipped AS place
        FROM drawn
        INNER JOIN kind USING (category)
        WHERE is_all_open OR :view_open ? category
    ) AS placed
    WHERE is_all_open OR place BETWEEN 1 AND 60
),

-- An open task's node is its id, and a fold's is below 0.
placed AS NOT MATERIALIZED (
    SELECT
        drawn.*,
        CASE WHEN task_id IN (SELECT task_id FROM opened) THEN task_id ELSE -fold END AS node
    FROM drawn
    INNER JOIN kind USING (category)
),

shown AS MATERIALIZED (
    SELECT
        node,
        CASE
            WHEN node > 0 THEN min(task) FILTER (WHERE node > 0)
            WHEN node > -61 THEN min(category)
            ELSE '(smaller categories)'
        END AS name,
        min(category) AS category,
        min(ordinal) AS ordinal,
        count(*) AS tasks,
        count(*) FILTER (WHERE is_critical) AS critical,
        count(*) FILTER (WHERE state = 'failed') AS failed,
        count(*) FILTER (WHERE state IN ('unfinished', 'cancelled')) AS unfinished,
        sum(failures) AS failures,
        sum(recoveries) AS recoveries,
        max(execution_s) AS execution_s
    FROM placed
    GROUP BY node, NULL::xid
),

keyed AS MATERIALIZED (
    SELECT
        *,
        CASE WHEN node > 0 THEN 't' || node ELSE 'c' || name END AS key
    FROM shown
),

node_of AS MATERIALIZED (
    SELECT
        task_id,
        node
    FROM placed
),

near_file AS MATERIALIZED (
    SELECT DISTINCT data AS file_id
    FROM event
    WHERE
        run_id = :run_id AND kind IN ('task.reads', 'task.writes')
        AND task / 256 = any(ARRAY(SELECT DISTINCT task_id / 256 FROM opened))
        AND task IN (SELECT task_id FROM opened)
),

shown_file AS MATERIALIZED (
    SELECT * FROM file
    WHERE
        run_id = :run_id
        AND file_id = any(ARRAY(SELECT file_id FROM near_file))
        AND (SELECT count(*) FROM near_file) <= 130
),

-- Of a critical task's parents that are critical too, the path comes from the one that ended last.
critical_edge AS MATERIALIZED (
    SELECT DISTINCT ON (child_id)
        parent_id,
        child_id
    FROM edge
    INNER JOIN task ON task.run_id = :run_id AND edge.parent_id = task.task_id
    WHERE
        edge.run_id = :run_id
        AND child_id = any(ARRAY(SELECT task_id FROM drawn WHERE is_critical))
        AND task.task_id = any(ARRAY(SELECT task_id FROM drawn WHERE is_critical))
    ORDER BY child_id ASC, task.done_s DESC NULLS LAST
),

task_use AS MATERIALIZED (
    SELECT
        node,
        task_id,
        data AS file_id,
        kind = 'task.writes' AS writes
    FROM event
    INNER JOIN node_of ON event.task = node_of.task_id
    WHERE
        run_id = :run_id AND kind IN ('task.reads', 'task.writes')
        AND data IN (SELECT file_id FROM shown_file) AND EXISTS (SELECT FROM shown_file)
),

critical_use AS (
    SELECT
        file_id,
        unnest(ARRAY[parent_id, child_id]) AS task_id
    FROM critical_edge
    INNER JOIN task_use AS written ON parent_id = written.task_id AND written.writes
    INNER JOIN task_use AS was_read USING (file_id)
    WHERE child_id = was_read.task_id AND NOT was_read.writes
),

use AS (
    SELECT
        node,
        file_id,
        writes,
        bool_or((file_id, task_id) IN (SELECT * FROM critical_use)) AS is_critical
    FROM task_use
    GROUP BY node, file_id, writes
),

route AS (
    SELECT
        parent.node AS from_node,
        child.node AS to_node,
        count(*) AS edges,
        bool_or((parent_id, child_id) IN (SELECT * FROM critical_edge)) AS is_critical
    FROM edge
    INNER JOIN node_of AS parent ON edge.parent_id = parent.task_id
    INNER JOIN node_of AS child ON edge.child_id = child.task_id
    WHERE edge.run_id = :run_id AND parent.node != child.node AND (SELECT count(*) FROM shown) > 1
    GROUP BY parent.node, child.node, NULL::xid
),

link AS (
    SELECT
        CASE WHEN writes THEN key ELSE 'f' || file_id END AS source,
        CASE WHEN writes THEN 'f' || file_id ELSE key END AS target,
        1 AS edges,
        is_critical
    FROM use
    INNER JOIN keyed USING (node)
    UNION ALL
    SELECT
        parent.key,
        child.key,
        edges,
        is_critical
    FROM route
    INNER JOIN keyed AS parent ON from_node = parent.node
    INNER JOIN keyed AS child ON to_node = child.node
    WHERE not(greatest(from_node, to_node) > 0 AND EXISTS (SELECT FROM shown_file))
)

SELECT json_build_object(
    'total', (SELECT coalesce(sum(tasks), 0) FROM part),
    'group', (SELECT subgraph FROM chosen),
    'subgraphs', (SELECT max(subgraph) FROM part),
    'sizes', array(
        SELECT ARRAY[subgraph, tasks, failures, critical]
        FROM part
        WHERE subgraph <= 500 OR subgraph = (SELECT subgraph FROM chosen) OR critical > 0
        ORDER BY subgraph
    ),
    'hidden_files', (SELECT count(*) FROM near_file) - (SELECT count(*) FROM shown_file),
    'nodes', array(
        SELECT json_build_object(
            'key', key,
            'kind', CASE WHEN node > 0 THEN 'task' ELSE 'fold' END,
            'name', name,
            'category', category,
            'tasks', tasks,
            'critical', critical,
            'failed', failed,
            'unfinished', unfinished,
            'failures', failures,
            'recoveries', recoveries,
            'execution_s', execution_s
        )
        FROM keyed ORDER BY ordinal
    ) || array(
        SELECT json_build_object(
            'key', 'f' || file_id, 'kind', 'file', 'name', name, 'source', source,
            'size_bytes', size_bytes
        )
        FROM shown_file ORDER BY file_id
    ),
    'links', array(
        SELECT json_build_array(source, target, edges, is_critical)
        FROM link ORDER BY source, target
    )
)
