-- ---
-- title: Stragglers
-- description: >
--   Tasks on the critical path that ran over twice their category's median. The cost is their time
--   beyond it.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
SELECT
    sum(excess_s) AS cost_s,
    sentence(
        names_text(array_agg(task), 'task'),
        CASE count(*) WHEN 1 THEN ' is the slow branch: it' ELSE ' are slow branches: one' END,
        ' ran for ' || time_text(max(execution_s)),
        ' on ' || (array_agg(host ORDER BY execution_s DESC))[1],
        ', where the median of the ' || count_text(min(peers), 'task') || ' in ' || category,
        ' is ' || time_text(min(median_s))
    ) AS message,
    'Compare its inputs with those of the others, and split it or start it first.' AS next_step,
    'task_execution_time' AS report
FROM straggler
WHERE run_id = :run_id AND stage_id IS NULL
GROUP BY category
HAVING sum(excess_s) > 0.05 * makespan_of(:run_id);
