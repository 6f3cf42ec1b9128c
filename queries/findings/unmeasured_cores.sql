-- ---
-- title: Cores that may not be needed
-- description: >
--   A hint, where tasks hold several cores and nothing measured their use. The cost is the saving
--   if one core each were enough.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH wide AS MATERIALIZED (
    SELECT
        names_text(array_agg(nullif(category, ''))) AS categories,
        max((lean_need).cores) AS cores
    FROM unnest((SELECT attempts FROM replayed))
    WHERE (lean_need).cores > 1 AND NOT is_measured AND (SELECT refusal IS NULL FROM replayed)
    HAVING count(*) > 0
),

costed AS MATERIALIZED (
    SELECT
        *,
        saving_of((SELECT model FROM replayed), '{one_core}')
        - (SELECT cost_s FROM finding_cost WHERE run_id = :run_id AND finding = 'idle_cores')
        AS cost_s
    FROM wide
)

SELECT
    'hint' AS cause,
    cost_s,
    sentence(
        'tasks', ' in ' || categories, ' hold up to ' || resource_text('cores', cores) || ' each',
        '. If one is enough, that would save ' || time_text(cost_s)
    ) AS message,
    'Enable resource monitoring to see what they use.' AS next_step,
    'resource_usage' AS report
FROM costed
WHERE
    cost_s >= threshold('least_saving_s')
    AND cost_s >= threshold('least_share') * makespan_of(:run_id);
