-- ---
-- title: Why it took this long
-- description: >
--   One row per finding. What left the run unfinished comes first, then its lost work if it failed,
--   and then the costliest. Causes can hide one another, so costs do not add up.
-- caption: What fixing each cause would save. Causes can hide one another, so these do not add up.
-- params:
--   run_id: {type: run, description: The run to report on.}
--   with_notes:
--     type: boolean
--     default: false
--     description: Also give the notes and hints, whose cause is `note` or `hint`.
-- columns:
--   finding: {description: The name of the file that found it.}
--   cost_s: {unit: seconds, description: The makespan that removing its cause would save.}
--   message: {description: "What was found, with its evidence."}
--   next_step: {description: What to do about it.}
--   report: {description: The report that shows it.}
--   cause:
--     description: >
--       driver, engine, transfers, resources, startup, late_workers, order, straggler, slow_host,
--       skew, lost_work, parallelism, unfinished or other.
--   params: {description: "What to give that report, as NAME=VALUE."}
--   from_s: {unit: seconds, description: "When its evidence starts, if it has a place in time."}
--   to_s: {unit: seconds, description: Where that evidence ends.}
--   tasks: {description: "The tasks that it is about as a JSON list, if there are at most 200."}
-- chart: {type: findings, y: cost_s}
-- ---
WITH replayed AS MATERIALIZED (
    SELECT
        model_of AS model,
        *
    FROM model_of(:run_id)
),

replayed_part AS NOT MATERIALIZED ( -- noqa: L045
    SELECT * FROM unnest((SELECT parts FROM replayed WHERE refusal IS NULL))
),

outlying_attempt AS MATERIALIZED ( -- noqa: L045
    SELECT
        outlier.*,
        task.name AS task,
        worker.host
    FROM outliers(:run_id) AS outlier
    INNER JOIN task ON task.run_id = :run_id AND outlier.task_id = task.task_id
    INNER JOIN attempt
        ON attempt.run_id = :run_id AND outlier.task_id = attempt.task_id
            AND outlier.try = attempt.try
    LEFT JOIN worker ON worker.run_id = :run_id AND attempt.worker_id = worker.worker_id
),

resubmitted AS MATERIALIZED ( -- noqa: L045
    SELECT unnest(resubmitted) AS task_id FROM replayed
),

-- These stand in for the views of the same names, so that each is worked out once for all findings.
finding_cost AS MATERIALIZED ( -- noqa: L045
    SELECT
        :run_id AS run_id,
        *
    FROM finding_costs(:run_id, (SELECT model FROM replayed))
),

critical_phase AS MATERIALIZED ( -- noqa: L045
    SELECT
        :run_id AS run_id,
        *
    FROM critical_phases(:run_id)
),

setback AS MATERIALIZED ( -- noqa: L045
    SELECT
        :run_id AS run_id,
        *
    FROM setbacks(:run_id)
),

core_use AS MATERIALIZED ( -- noqa: L045
    SELECT
        :run_id AS run_id,
        *
    FROM core_uses(:run_id)
),

straggler AS MATERIALIZED ( -- noqa: L045
    SELECT
        :run_id AS run_id,
        *
    FROM path_stragglers(:run_id)
),

written (finding, cost_s, message, extra) AS MATERIALIZED (
    {{findings}}
),

found AS MATERIALIZED (
    SELECT
        finding,
        cost_s,
        message,
        extra ->> 'next_step' AS next_step,
        extra ->> 'report' AS report,
        extra ->> 'params' AS params,
        coalesce(extra ->> 'cause', 'other') AS cause,
        extra @> '{"comes_first": true}' AS comes_first,
        (extra ->> 'from_s')::float8 AS from_s,
        (extra ->> 'to_s')::float8 AS to_s,
        translate(extra ->> 'task_ids', '[]', '{}')::integer[] AS task_ids
    FROM written
)

SELECT
    finding,
    CASE
        WHEN cost_s IS NOT NULL OR cause NOT IN ('note', 'hint')
            THEN elapsed(0, least(coalesce(cost_s, 0), makespan_of(:run_id)))
    END AS cost_s,
    message,
    next_step,
    report,
    cause,
    params,
    coalesce(from_s, (
        SELECT min(least(attempt.dispatch_s, attempt.start_s, attempt.done_s))
        FROM attempt WHERE attempt.run_id = :run_id AND attempt.task_id = any(found.task_ids)
    )) AS from_s,
    coalesce(to_s, (
        SELECT max(coalesce(attempt.done_s, makespan_of(:run_id)))
        FROM attempt WHERE attempt.run_id = :run_id AND attempt.task_id = any(found.task_ids)
    )) AS to_s,
    (
        SELECT json_agg(task.name ORDER BY task.ordinal)
        FROM task WHERE task.run_id = :run_id AND task.task_id = any(found.task_ids)
        HAVING count(*) <= 200
    ) AS tasks
FROM found
WHERE
    (:with_notes OR cause NOT IN ('note', 'hint'))
    -- A gap in a log would pass for idle time, so such a run is not diagnosed.
    AND (comes_first OR (SELECT NOT notes ? 'missing' FROM run WHERE run_id = :run_id))
ORDER BY
    CASE
        WHEN cause = 'note' AND comes_first THEN 1
        WHEN cause = 'unfinished' THEN 2
        WHEN comes_first THEN 3
        WHEN cause = 'lost_work' AND bool_or(comes_first) OVER (PARTITION BY cause) THEN 3
        WHEN cause = 'note' THEN 5
        WHEN cause = 'hint' THEN 6
        ELSE 4
    END ASC,
    cost_s DESC NULLS LAST, report IS NOT NULL ASC, finding ASC, message ASC;
