-- ---
-- title: Resources asked for and not used
-- description: >
--   A hint for the two worst categories that used under half of the cores that they asked for, or
--   under a quarter of the memory, where that is not known to have slowed the run.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH summed AS (
    SELECT
        task.category,
        count(*) AS attempts,
        avg(attempt_resource.requested_cores) AS asked_cores,
        max(attempt_resource.used_cores) AS used_cores,
        min((attempt.request -> 'memory_bytes')::float8) AS asked_bytes,
        nullif(max(greatest(
            attempt_resource.used_memory_bytes, (attempt.usage -> 'memory_at_most_bytes')::bigint
            )), 0) AS used_bytes,
        sum(
            (attempt_resource.requested_cores - attempt_resource.used_cores) * attempt.execution_s
        ) AS idle_core_s
    FROM attempt
    INNER JOIN attempt_resource USING (run_id, task_id, try)
    INNER JOIN task USING (run_id, task_id)
    WHERE
        attempt.run_id = :run_id AND attempt.outcome = 'succeeded' AND task.role = 'user'
        AND coalesce(attempt_resource.used_cores, attempt_resource.used_memory_bytes) IS NOT NULL
    GROUP BY task.category
),

judged AS (
    SELECT
        *,
        asked_cores >= 2
        AND used_cores < asked_cores * threshold('most_use_of_cores') AS wastes_cores,
        asked_bytes >= threshold('least_memory_bytes')
        AND used_bytes < asked_bytes * threshold('most_use_of_memory') AS wastes_memory
    FROM summed
)

SELECT
    'hint' AS cause,
    NULL AS cost_s,
    sentence(
        'the ' || count_text(attempts, 'task'), ' in ' || short_text(category), ' used at most ',
        concat_ws(
            ' and ',
            CASE
                WHEN wastes_cores
                    THEN round(used_cores::numeric, 1) || ' of ' || round(asked_cores) || ' cores'
            END,
            CASE
                WHEN wastes_memory
                    THEN size_text(used_bytes) || ' of ' || size_text(asked_bytes) || ' of memory'
            END
        ),
        ' asked for'
    ) AS message,
    'Ask for less, so that more tasks fit on a worker.' AS next_step,
    'resource_usage' AS report
FROM judged
WHERE
    (wastes_cores OR wastes_memory)
    AND NOT EXISTS (
        SELECT FROM finding_cost WHERE run_id = :run_id AND finding = 'idle_cores'
            AND is_significant
    )
ORDER BY
    CASE WHEN wastes_cores THEN idle_core_s ELSE 0 END DESC,
    attempts * (asked_bytes - used_bytes) DESC NULLS LAST,
    category ASC
LIMIT 2;
