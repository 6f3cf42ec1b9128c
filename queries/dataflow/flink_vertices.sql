-- ---
-- title: Flink's vertices, and how busy they were
-- description: >
--   One row per vertex, summed over the attempts that were not redone. A source counts as busy
--   whenever it is not known to be idle, so it is never named as the bottleneck.
-- caption: >
--   The bottleneck has the busiest subtask. A source counts as busy whenever it is not known to be
--   idle, so its bar says little.
-- needs: [stage]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   vertex: {description: A chain of operators.}
--   parallelism: {description: Its number of subtasks.}
--   is_bottleneck: {description: Whether it has the busiest subtask that is no source.}
--   busy_pct: {unit: percent, description: "Of its busy, idle and back-pressured time."}
--   idle_pct: {unit: percent, description: Waiting for input.}
--   backpressured_pct: {unit: percent, description: Waiting for room downstream.}
--   busiest_subtask: {description: "The one with the most busy time, from 0."}
--   max_busy_s: {unit: seconds, description: That one's busy time.}
--   busy_s: {unit: seconds, description: That of all its subtasks.}
--   duration_s: {unit: seconds, description: From its first deployment to its last end.}
--   input_records: {description: Read from other vertices.}
--   output_records: {description: Written to other vertices.}
--   failed_attempts: {description: Of its subtasks.}
--   inputs: {description: "The vertices that it reads, each with its strategy and exchange."}
-- chart:
--   type: bar
--   x: vertex
--   y: [busy_pct, idle_pct, backpressured_pct]
--   flag: is_bottleneck
--   y_title: Share of the time
-- ---
WITH tried AS (
    SELECT
        task.stage_id,
        (task.attrs -> 'subtask')::integer AS subtask,
        attempt.outcome,
        CASE
            WHEN attempt.outcome = 'succeeded' OR attempt.try = task.tries THEN attempt.usage
        END AS usage
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    WHERE attempt.run_id = :run_id AND task.attrs ? 'subtask'
),

summed AS (
    SELECT
        stage_id,
        sum((usage -> 'busy_s')::numeric) AS busy_s,
        sum((usage -> 'idle_s')::numeric) AS idle_s,
        sum((usage -> 'backpressured_s')::numeric) AS backpressured_s,
        max((usage -> 'busy_s')::numeric) AS max_busy_s,
        array_agg(subtask ORDER BY usage -> 'busy_s' DESC, subtask ASC) FILTER (
            WHERE usage ? 'busy_s'
        ) AS by_busy,
        sum((usage -> 'input_records')::bigint) AS input_records,
        sum((usage -> 'output_records')::bigint) AS output_records,
        count(*) FILTER (WHERE outcome = 'failed') AS failed_attempts
    FROM tried
    GROUP BY stage_id
),

inputs AS (
    SELECT
        stage_edge.child_id AS stage_id,
        string_agg(
            stage.name || ' (' || concat_ws(', ', stage_edge.strategy, stage_edge.exchange) || ')',
            '; ' ORDER BY stage.ordinal
        ) AS inputs
    FROM stage_edge
    INNER JOIN stage ON stage_edge.run_id = stage.run_id AND stage_edge.parent_id = stage.stage_id
    WHERE stage_edge.run_id = :run_id
    GROUP BY stage_edge.child_id
),

vertex AS (
    SELECT
        summed.*,
        inputs.inputs,
        nullif(summed.busy_s + summed.idle_s + summed.backpressured_s, 0) AS total_s,
        max(summed.max_busy_s) FILTER (WHERE inputs.inputs IS NOT NULL) OVER () AS most_s
    FROM summed
    LEFT JOIN inputs USING (stage_id)
)

SELECT
    stage.name AS vertex,
    stage.planned_tasks AS parallelism,
    vertex.inputs IS NOT NULL AND vertex.max_busy_s = vertex.most_s AS is_bottleneck,
    (100 * vertex.busy_s / vertex.total_s)::double precision AS busy_pct,
    (100 * vertex.idle_s / vertex.total_s)::double precision AS idle_pct,
    (100 * vertex.backpressured_s / vertex.total_s)::double precision AS backpressured_pct,
    vertex.by_busy[1] AS busiest_subtask,
    vertex.max_busy_s::double precision,
    vertex.busy_s::double precision,
    stage_run.duration_s,
    vertex.input_records,
    vertex.output_records,
    vertex.failed_attempts,
    vertex.inputs
FROM vertex
INNER JOIN stage ON stage.run_id = :run_id AND vertex.stage_id = stage.stage_id
LEFT JOIN stage_run ON stage_run.run_id = :run_id AND vertex.stage_id = stage_run.stage_id
ORDER BY stage.ordinal;
