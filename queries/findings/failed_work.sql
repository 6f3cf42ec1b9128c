-- ---
-- title: Failed and repeated work
-- description: >
--   Attempts that failed by themselves, with the limit and the use where a limit was hit. Tasks
--   that failed permanently are reported first, whatever they cost.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH failure AS MATERIALIZED (
    SELECT
        setback.task_id,
        setback.task,
        setback.is_recovery,
        setback.lost_s,
        setback.cause,
        setback.is_final AND resubmitted.task_id IS NULL AS is_final,
        resubmitted.task_id IS NOT NULL AS is_resubmitted,
        hit.*
    FROM setback
    INNER JOIN attempt USING (run_id, task_id, try)
    LEFT JOIN resubmitted USING (task_id)
    LEFT JOIN LATERAL limit_hit(attempt) AS hit ON TRUE
    WHERE setback.run_id = :run_id AND setback.kind = 'failure'
),

by_cause AS (
    SELECT
        left(cause, 200) || coalesce((array_agg(
            ', using ' || resource_text(resource, used) || ' where the limit was '
            || CASE resource WHEN 'time' THEN time_text(allowed) ELSE size_text(allowed) END
            ORDER BY used / allowed DESC NULLS LAST
            ))[1], '') || ' (' || names_text(array_agg(task), 'task') || ')' AS told,
        row_number() OVER (ORDER BY bool_or(is_final) DESC, sum(lost_s) DESC, cause ASC) AS rank
    FROM failure
    WHERE NOT is_recovery
    GROUP BY cause
),

evidence AS (
    SELECT
        sentence(
            concat_ws(
                ', and ',
                count_text(nullif(count(*) FILTER (WHERE NOT is_recovery), 0), 'attempt')
                || ' went wrong',
                count_text(nullif(count(*) FILTER (WHERE is_final), 0), 'task')
                || ' failed for good',
                'the program submitted '
                || count_text(nullif(count(*) FILTER (WHERE is_resubmitted), 0), 'task')
                || ' again',
                count_text(nullif(count(*) FILTER (WHERE is_recovery), 0), 'recovery task')
                || ' made lost files again'
            ),
            ': ' || (SELECT string_agg(told, '; ' ORDER BY rank) FROM by_cause WHERE rank <= 3),
            '; and '
            || (SELECT count_text(nullif(count(*), 0), 'more cause') FROM by_cause WHERE rank > 3)
        ) AS message,
        CASE
            WHEN count(resource) > count(*) / 2 THEN 'Ask for more than they were seen to use.'
            ELSE 'Read their exit codes and standard error, and fix the costliest first.'
        END AS next_step
    FROM failure
)

SELECT
    cause,
    cost_s,
    (SELECT message FROM evidence) AS message,
    (SELECT next_step FROM evidence) AS next_step,
    'failures' AS report,
    ARRAY(SELECT task_id FROM failure) AS task_ids,
    EXISTS(SELECT FROM failure WHERE is_final) AS comes_first
FROM finding_cost
WHERE run_id = :run_id AND finding = 'failed_work' AND (
    is_significant OR EXISTS (SELECT FROM failure WHERE is_final OR is_resubmitted)
);
