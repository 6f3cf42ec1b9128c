-- ---
-- title: Failed and repeated work
-- description: >
--   Attempts that failed by themselves. Those of a task that failed for good are told whatever they
--   cost.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH failure AS (
    SELECT * FROM setback WHERE run_id = :run_id AND kind = 'failure'
),

cause AS (
    SELECT
        left(cause, 200) || ' (' || names_text(array_agg(task), 'task') || ')' AS told,
        row_number() OVER (ORDER BY greatest(sum(path_s), sum(share_s)) DESC, cause ASC) AS rank
    FROM failure
    WHERE NOT is_recovery
    GROUP BY cause
)

SELECT
    greatest(sum(path_s), sum(share_s)) AS cost_s,
    sentence(
        concat_ws(
            ', and ',
            count_text(nullif(count(*) FILTER (WHERE NOT is_recovery), 0), 'attempt')
            || ' went wrong',
            count_text(nullif(count(*) FILTER (WHERE is_final), 0), 'task') || ' failed for good',
            count_text(nullif(count(*) FILTER (WHERE is_recovery), 0), 'recovery task')
            || ' made lost files again'
        ),
        ': ' || (SELECT string_agg(told, '; ' ORDER BY rank) FROM cause WHERE rank <= 3),
        '; and ' || (SELECT count_text(nullif(count(*), 0), 'more cause') FROM cause WHERE rank > 3)
    ) AS message,
    'Read their exit codes and standard error, and fix the costliest first.' AS next_step,
    'failures' AS report
FROM failure
HAVING bool_or(is_final) OR greatest(sum(path_s), sum(share_s)) > 0.02 * makespan_of(:run_id);
