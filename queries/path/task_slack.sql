-- ---
-- title: Slack
-- description: >
--   One row per task that has ended: how much later it could have, with every other task taking as
--   long as it did, before the run would have ended later. The tightest come first.
-- caption: >
--   How much later each task could have ended without delaying the run. Tasks at 0 are critical.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   task: {description: The source's id or name for the task.}
--   slack_s: {unit: seconds, description: 0 on the critical path.}
--   is_critical: {description: Whether it is on that path.}
--   done_s: {unit: seconds, description: When it ended.}
--   category: {description: The task's category.}
-- chart: {type: scatter, x: done_s, y: slack_s, series: category, timed: true}
-- ---
WITH ended AS (
    SELECT
        task_id,
        stage_id,
        done_s
    FROM task
    WHERE run_id = :run_id AND done_s IS NOT NULL AND is_work(role)
),

node AS (
    SELECT
        task_id AS id,
        done_s
    FROM ended
    UNION ALL
    SELECT
        stage_id AS id,
        max(done_s) AS done_s
    FROM ended
    WHERE stage_id IS NOT NULL
    GROUP BY stage_id
),

link AS (
    SELECT
        graph.parent_id,
        graph.child_id,
        parent.done_s AS released_s
    FROM (
        SELECT * FROM task_graph(:run_id)
        UNION ALL
        SELECT * FROM recovery_edges(:run_id)
    ) AS graph
    INNER JOIN node AS parent ON graph.parent_id = parent.id
    INNER JOIN node AS child ON graph.child_id = child.id
    WHERE parent.done_s <= child.done_s
),

released AS (
    SELECT
        child_id AS id,
        max(released_s) AS released_s
    FROM link
    GROUP BY child_id
),

spanned AS (
    SELECT
        node.id,
        node.done_s - coalesce(released.released_s, 0) AS span_s
    FROM node
    LEFT JOIN released USING (id)
),

-- With the edges reversed, a node ends after its own span and the longest chain that follows it.
followed AS (
    SELECT *
    FROM schedule(
        (SELECT array_agg(id) FROM spanned),
        (SELECT array_agg(span_s) FROM spanned),
        (SELECT array_agg(child_id) FROM link),
        (SELECT array_agg(parent_id) FROM link)
    )
),

judged AS (
    SELECT
        spanned.id AS task_id,
        followed.end_s - spanned.span_s AS rest_s,
        spanned.id IN (SELECT path.task_id FROM critical_attempts(:run_id) AS path) AS is_critical
    FROM followed
    INNER JOIN spanned USING (id)
)

SELECT
    task.name AS task,
    CASE
        WHEN judged.is_critical THEN 0
        ELSE greatest(0, elapsed(task.done_s + judged.rest_s, (SELECT max(done_s) FROM ended)))
    END AS slack_s,
    judged.is_critical,
    task.done_s,
    task.category
FROM task
INNER JOIN judged USING (task_id)
WHERE task.run_id = :run_id
ORDER BY slack_s ASC, judged.is_critical DESC, task.done_s ASC, task.ordinal ASC;
