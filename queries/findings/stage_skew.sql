-- ---
-- title: Stage skew
-- description: The same for the tasks of a stage, with the records that the slow one read.
-- needs: [stage]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH reading AS (
    SELECT
        attempt.task_id,
        task.stage_id,
        coalesce((attempt.usage -> 'input_records')::float8, 0)
        + coalesce((attempt.usage -> 'shuffle_read_records')::float8, 0) AS records
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    WHERE attempt.run_id = :run_id AND attempt.outcome = 'succeeded' AND task.stage_id IS NOT NULL
),

skewed AS (
    SELECT
        straggler.*,
        max(reading.records) FILTER (WHERE reading.task_id = straggler.task_id)
        OVER (PARTITION BY straggler.task_id)
        / nullif(avg(reading.records) OVER (PARTITION BY straggler.task_id), 0) AS ratio
    FROM straggler
    INNER JOIN reading USING (stage_id)
    WHERE straggler.run_id = :run_id AND straggler.excess_s > 0.05 * makespan_of(:run_id)
)

SELECT DISTINCT
    excess_s AS cost_s,
    sentence(
        'in ' || category || ', task ' || task || ' ran for ' || time_text(execution_s),
        ' on ' || host,
        ', where the median of ' || count_text(peers, 'task') || ' is ' || time_text(median_s),
        ', and read ' || round(ratio::numeric, 1) || ' times the mean number of records'
    ) AS message,
    CASE
        WHEN ratio > 1.5 THEN 'Spread the keys: salt the hot ones, or partition by another.'
        ELSE 'No skew in its input shows, so look at its host, its start-up and its garbage.'
    END AS next_step,
    'task_execution_time' AS report
FROM skewed;
