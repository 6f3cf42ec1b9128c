-- ---
-- title: Tasks too short for their overhead
-- description: Cores that attempts held for longer before and after they executed than during it.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH summed AS (
    SELECT
        count(*) AS attempts,
        sum(execution_s * coalesce(cores, 1)) AS executing_s,
        sum((reported_s - dispatch_s - execution_s) * coalesce(cores, 1)) AS overhead_s,
        avg(execution_s) AS mean_s,
        avg(reported_s - dispatch_s - execution_s) AS mean_overhead_s
    FROM attempt
    WHERE run_id = :run_id AND outcome = 'succeeded' AND reported_s - dispatch_s >= execution_s
)

SELECT
    overhead_s / usual_cores(:run_id) AS cost_s,
    sentence(
        'the ' || count_text(attempts, 'task') || ' executed for ' || time_text(mean_s),
        ' on average, and held their cores for ' || time_text(mean_overhead_s) || ' more',
        ' to be sent, started and reported'
    ) AS message,
    'Put several in one task, or run them as function calls.' AS next_step,
    'task_execution_details' AS report
FROM summed
WHERE
    attempts >= 20 AND overhead_s > executing_s
    AND overhead_s / usual_cores(:run_id) > 0.1 * makespan_of(:run_id);
