-- ---
-- title: Idle cores while tasks wait
-- description: >
--   Cores that stood free, beside busy ones, while tasks that could have run were queued.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH summed AS (
    SELECT
        sum(least(waiting, cores - busy) / cores * duration_s) AS cost_s,
        sum(duration_s) AS duration_s,
        sum((cores - busy) * duration_s) / sum(duration_s) AS free,
        sum(cores * duration_s) / sum(duration_s) AS cores
    FROM core_use
    WHERE run_id = :run_id AND busy > 0 AND waiting > 0 AND cores > busy
)

SELECT
    cost_s,
    sentence(
        'for ' || time_text(duration_s) || ', tasks that could have run were queued while ',
        round(free::numeric, 1) || ' of ' || round(cores::numeric, 1) || ' cores stood idle'
    ) AS message,
    'If tasks are short, the engine cannot keep up: make them longer. '
    || 'If not, see whether memory, disk or a blocked worker keeps them off.' AS next_step,
    'worker_executing_tasks' AS report
FROM summed
WHERE cost_s > 0.1 * makespan_of(:run_id);
