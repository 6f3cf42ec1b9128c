-- ---
-- title: How long DAGMan took to submit each node
-- description: >
--   One row per node that was submitted and has a parent whose job terminated. Throttles such as
--   MAXJOBS count as delay; waiting in the queue or for a retry does not. It is negative if a
--   parent ran again afterwards, and on engines that queue a task before its parents have run.
-- caption: >
--   The time from the end of a node's last parent until the node was submitted. Throttles count,
--   and the queue does not.
-- needs: [edge, attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   child: {link: task, description: The node's name.}
--   delay_s:
--     unit: seconds
--     description: >
--       Its first submission minus the last termination of a parent's job. This classic figure
--       includes POST and PRE scripts, and any time before a rescue run.
--   ready_delay_s:
--     unit: seconds
--     description: >
--       Its first PRE script or submission, minus the moment when its parents were through, POST
--       scripts included, and DAGMan was running.
--   last_parent: {link: task, description: The parent whose job terminated last.}
--   last_ready_parent: {link: task, description: The one whose POST script or job ended last.}
--   submit_s: {unit: seconds, description: When it was first submitted.}
-- chart: {type: scatter, x: submit_s, y: [delay_s, ready_delay_s], timed: true, y_title: Delay}
-- ---
WITH node AS (
    SELECT
        task_id,
        min(ready_s) AS submit_s,
        min(least(prepare_s, ready_s)) AS action_s,
        max(end_s) AS end_s,
        max(greatest(end_s, collected_s)) AS through_s
    FROM attempt
    WHERE run_id = :run_id
    GROUP BY task_id
),

parents AS (
    SELECT
        edge.child_id AS task_id,
        max(node.end_s) AS end_s,
        max(node.through_s) AS through_s,
        array_agg(task.name ORDER BY node.end_s DESC NULLS LAST, task.ordinal ASC) AS by_end,
        array_agg(task.name ORDER BY node.through_s DESC NULLS LAST, task.ordinal ASC) AS by_through
    FROM edge
    INNER JOIN node ON edge.parent_id = node.task_id
    INNER JOIN task ON edge.run_id = task.run_id AND edge.parent_id = task.task_id
    WHERE edge.run_id = :run_id
    GROUP BY edge.child_id
),

engine AS (
    SELECT array_agg(start_s ORDER BY start_s) AS starts_s
    FROM session
    WHERE run_id = :run_id
)

SELECT
    task.name AS child,
    elapsed(parents.end_s, node.submit_s) AS delay_s,
    elapsed(
        greatest(parents.through_s, last_before(node.action_s, (SELECT starts_s FROM engine))),
        node.action_s
    ) AS ready_delay_s,
    parents.by_end[1] AS last_parent,
    parents.by_through[1] AS last_ready_parent,
    node.submit_s
FROM parents
INNER JOIN node USING (task_id)
INNER JOIN task USING (task_id)
WHERE task.run_id = :run_id AND node.submit_s IS NOT NULL AND parents.end_s IS NOT NULL
ORDER BY task.name COLLATE "C"; -- noqa: L027
