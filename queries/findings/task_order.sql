-- ---
-- title: The order of the tasks
-- description: >
--   The saving if the tasks with the longest chain behind them had been dispatched first, going by
--   the mean time of each category.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH overdue AS (
    SELECT *
    FROM unnest((SELECT attempts FROM replayed))
    INNER JOIN dispatch_order(
        (SELECT model FROM replayed), row('{task_order}', NULL, NULL, NULL)::replay_change
    ) USING (id)
    WHERE priority < id
    ORDER BY
        dispatch_s - release_s >= threshold('least_share') * (SELECT makespan_s FROM replayed) DESC,
        priority ASC
    LIMIT 1
),

evidence AS (
    SELECT
        sentence(
            'task ' || short_text(task.name), ' in ' || short_text(task.category),
            ', which ran for ' || time_text(overdue.end_s - overdue.start_s)
            || ', heads the longest chain but',
            ' waited ' || time_text(overdue.dispatch_s - overdue.release_s) || ' behind ',
            count_text(overdue.id - overdue.priority, 'task') || ' that could have run later'
        ) AS message,
        'Submit task ' || short_text(task.name)
        || ' and those like it first, or give them a higher priority.' AS next_step
    FROM overdue
    INNER JOIN task ON task.run_id = :run_id AND overdue.task_id = task.task_id
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    (SELECT next_step FROM evidence) AS next_step,
    'task_execution_details' AS report,
    ARRAY(SELECT task_id FROM overdue) AS task_ids,
    (SELECT release_s FROM overdue) AS from_s
FROM finding_cost
WHERE run_id = :run_id AND finding = 'task_order' AND is_significant;
