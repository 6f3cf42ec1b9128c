-- ---
-- title: Too little parallelism
-- description: >
--   Cores that stood free because tasks depend on one another, or are too few. The cost is an upper
--   limit: it is the saving with no dependencies, and with long tasks split over all cores.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
SELECT
    cause,
    cost_s,
    sentence(
        'the workflow had work for only ' || (SELECT busy_cores_text(:run_id)),
        ' on average, so shorter chains or more and smaller tasks would save at most ',
        time_text(cost_s)
    ) AS message,
    'Shorten the chains of the critical path, split its long tasks, or use fewer workers.'
    AS next_step,
    'critical_path' AS report
FROM finding_cost
WHERE run_id = :run_id AND finding = 'little_parallelism' AND is_significant;
