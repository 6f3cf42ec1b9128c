-- ---
-- title: Engine delay and scripts
-- description: >
--   The part of the critical path in which a script ran, or the engine had yet to notice that it
--   could go on.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH summed AS (
    SELECT
        coalesce(sum(duration_s) FILTER (WHERE phase = 'scripts'), 0) AS scripts_s,
        coalesce(sum(duration_s) FILTER (WHERE phase = 'engine delay'), 0) AS delay_s,
        coalesce(sum(duration_s) FILTER (WHERE phase = 'executing'), 0) AS executing_s,
        sum(duration_s - 2 * idle_s) FILTER (WHERE phase = 'engine delay') > 0 AS is_throttled,
        count(DISTINCT task_id) AS tasks,
        (SELECT info FROM run WHERE run_id = :run_id) AS info
    FROM critical_phase
    WHERE run_id = :run_id
)

SELECT
    scripts_s + delay_s AS cost_s,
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
    END AS next_step,
    'critical_path' AS report
FROM summed
WHERE scripts_s + delay_s > 0.1 * makespan_of(:run_id);
