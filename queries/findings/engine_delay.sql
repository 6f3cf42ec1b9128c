-- ---
-- title: The engine's own time
-- description: >
--   Time that the engine took to dispatch, start and collect tasks or to notice that it could go
--   on, and its PRE and POST scripts.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH overhead AS (
    SELECT
        sum(seconds) FILTER (WHERE phase NOT IN ('stage', 'setup_wait', 'setup_shared')) AS busy_s,
        sum(seconds) FILTER (WHERE phase IN ('stage', 'setup_wait', 'setup_shared')) AS starting_s
    FROM replayed_part
    WHERE finding = 'engine_delay'
),

on_path AS MATERIALIZED (
    SELECT
        coalesce(sum(duration_s) FILTER (WHERE phase = 'scripts'), 0) AS scripts_s,
        coalesce(sum(duration_s) FILTER (WHERE phase = 'engine delay'), 0) AS delay_s,
        coalesce(sum(duration_s) FILTER (WHERE phase = 'executing'), 0) AS executing_s,
        sum(duration_s - 2 * idle_s) FILTER (WHERE phase = 'engine delay') > 0 AS is_throttled,
        count(DISTINCT task_id) AS tasks,
        (SELECT info FROM run WHERE run_id = :run_id) AS info
    FROM critical_phase
    WHERE run_id = :run_id
),

evidence AS (
    SELECT
        sentence(
            concat_ws(
                ', and ',
                'tasks waited on the engine for ' || time_text(overhead.busy_s) || ' in all',
                'each attempt took ' || time_text(overhead.starting_s / run_summary.attempts)
                || ' to start on its worker'
            ),
            ', where the ' || count_text(run_summary.attempts, 'attempt') || ' executed for ',
            time_text(run_summary.execution_s / run_summary.attempts) || ' on average',
            CASE
                WHEN (SELECT engine_user FROM replayed) = 'engine'
                    THEN '. The engine''s counters show that this was not the program''s time'
                WHEN overhead.busy_s > overhead.starting_s / usual_cores(:run_id)
                    THEN '. The logs do not say whether the engine or the program used that time'
            END
        ) AS message,
        CASE
            WHEN run_summary.execution_s
                < coalesce(overhead.starting_s, 0) + coalesce(overhead.busy_s, 0)
                * usual_cores(:run_id)
                THEN 'Put several tasks in one, or run them as function calls.'
            ELSE 'See in the critical path when it was, and whether the engine''s host was busy.'
        END AS next_step
    FROM overhead
    CROSS JOIN run_summary
    WHERE run_summary.run_id = :run_id AND (SELECT refusal IS NULL FROM replayed)
    UNION ALL
    SELECT
        sentence(
            concat_ws(
                ' and ',
                'PRE and POST scripts took ' || time_text(nullif(scripts_s, 0)),
                coalesce(
                    (info ->> 'scheduler') || '''s polling'
                    || CASE WHEN is_throttled THEN ' and its limits on jobs' ELSE '' END,
                    'the engine''s own delay'
                )
                || ' took ' || time_text(nullif(delay_s, 0))
            ),
            ' of the critical path, on which ' || count_text(tasks, 'task'),
            ' executed for ' || time_text(executing_s)
        ) AS message,
        CASE
            WHEN scripts_s > delay_s THEN 'Shorten the scripts, or move their work into the jobs.'
            WHEN info ? 'scheduler'
                THEN 'Cluster short jobs; see ' || (info ->> 'scheduler_options') || '.'
            ELSE 'Use fewer and longer tasks, and keep the program that drives the engine free.'
        END AS next_step
    FROM on_path
    WHERE (SELECT refusal IS NOT NULL FROM replayed)
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    (SELECT next_step FROM evidence) AS next_step,
    'critical_path' AS report
FROM finding_cost
WHERE run_id = :run_id AND finding = 'engine_delay' AND is_significant;
