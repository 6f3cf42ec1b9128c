-- One subgraph, for a report with the columns of task_subgraphs. Above 60 tasks, each category is
-- one node, unless it is among :view_open. An open one shows 60 at a time, those on the
-- critical path or in trouble first.
WITH member AS MATERIALIZED (
    SELECT
        task.task_id,
        task.ordinal,
        report.subgraph,
        report.task,
        report.state,
        report.execution_s,
        report.failures,
        report.recoveries,
        coalesce(report.category, '') AS category,
        task.task_id IN (SELECT task_id FROM critical_attempts(:run_id)) AS is_critical
    FROM ({{report}}) AS report
    INNER JOIN task ON task.run_id = :run_id AND task.name = report.task
),

chosen AS MATERIALIZED (
    SELECT
        *,
        count(*) OVER () AS all_tasks,
        count(*) OVER (PARTITION BY category) AS alike,
        row_number() OVER (
            PARTITION BY category
            ORDER BY is_critical DESC, state = 'succeeded', failures DESC, ordinal ASC
        ) AS place
    FROM member
    WHERE subgraph = :view_group
),

node AS MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_open THEN 't' || task_id ELSE 'c' || fold END AS key
    FROM (
        SELECT
            *,
            all_tasks <= 60
            OR (alike = 1 AND category_rank <= 60)
            OR (
                :view_open::jsonb ? category
                AND place > CASE WHEN alike > :view_offset THEN :view_offset ELSE 0 END
                AND place <= CASE WHEN alike > :view_offset THEN :view_offset ELSE 0 END + 60
            ) AS is_open,
            CASE WHEN category_rank <= 60 THEN category ELSE '(smaller categories)' END AS fold
        FROM (
            SELECT
                *,
                dense_rank() OVER (ORDER BY alike DESC, category ASC) AS category_rank
            FROM chosen
        ) AS ranked
    ) AS judged
),

use AS MATERIALIZED (
    SELECT DISTINCT
        node.key,
        node.is_open,
        event.data AS file_id,
        event.kind = 'task.writes' AS writes
    FROM event
    INNER JOIN node ON event.task = node.task_id
    WHERE event.run_id = :run_id AND event.kind IN ('task.reads', 'task.writes')
),

near_file AS MATERIALIZED (
    SELECT DISTINCT file_id FROM use WHERE is_open
),

shown_file AS MATERIALIZED (
    SELECT file.*
    FROM near_file
    INNER JOIN file ON file.run_id = :run_id AND near_file.file_id = file.file_id
    WHERE (SELECT count(*) FROM near_file) <= 130
),

link AS (
    SELECT
        CASE WHEN writes THEN key ELSE 'f' || file_id END AS source,
        CASE WHEN writes THEN 'f' || file_id ELSE key END AS target,
        1 AS edges
    FROM use
    INNER JOIN shown_file USING (file_id)
    UNION ALL
    SELECT
        parent.key,
        child.key,
        count(*)
    FROM edge
    INNER JOIN node AS parent ON edge.parent_id = parent.task_id
    INNER JOIN node AS child ON edge.child_id = child.task_id
    WHERE
        edge.run_id = :run_id AND parent.key != child.key
        AND NOT ((parent.is_open OR child.is_open) AND EXISTS (SELECT FROM shown_file))
    GROUP BY parent.key, child.key
)

SELECT json_build_object(
    'total', (SELECT count(*) FROM member),
    'subgraphs', (SELECT max(subgraph) FROM member),
    'sizes', array(
        SELECT ARRAY[subgraph, count(*), sum(failures)::bigint, sum(is_critical::integer)]
        FROM member
        GROUP BY subgraph HAVING subgraph <= 500 OR subgraph = :view_group OR bool_or(is_critical)
        ORDER BY subgraph
    ),
    'hidden_files', (SELECT count(*) FROM near_file) - (SELECT count(*) FROM shown_file),
    'nodes', array(
        SELECT json_build_object(
            'key', key,
            'kind', CASE WHEN is_open THEN 'task' ELSE 'fold' END,
            'name', min(CASE WHEN is_open THEN task ELSE fold END),
            'category', min(category),
            'tasks', count(*),
            'critical', count(*) FILTER (WHERE is_critical),
            'failed', count(*) FILTER (WHERE state = 'failed'),
            'unfinished', count(*) FILTER (WHERE state IN ('unfinished', 'cancelled')),
            'failures', sum(failures),
            'recoveries', sum(recoveries),
            'execution_s', max(execution_s)
        )
        FROM node GROUP BY key, is_open ORDER BY min(ordinal)
    ) || array(
        SELECT json_build_object(
            'key', 'f' || file_id, 'kind', 'file', 'name', name, 'source', source,
            'size_bytes', size_bytes
        )
        FROM shown_file ORDER BY file_id
    ),
    'links', array(SELECT json_build_array(source, target, edges) FROM link ORDER BY source, target)
)
