-- ---
-- title: Slow transfers
-- description: Staging in and retrieving that take over a tenth of the critical path.
-- needs: [transfer]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH longest AS (
    SELECT
        time_text(end_s - start_s) || coalesce(' for ' || size_text(size_bytes), '') AS took,
        replace(route, '_', ' ') AS route
    FROM transfer
    WHERE run_id = :run_id AND end_s IS NOT NULL
    ORDER BY end_s - start_s DESC
    LIMIT 1
)

SELECT
    sum(duration_s) AS cost_s,
    sentence(
        'moving files took ' || percent_text(sum(duration_s), makespan_of(:run_id)),
        ' of the critical path: ',
        concat_ws(
            ' and ',
            time_text(sum(duration_s) FILTER (WHERE phase = 'staging in')) || ' staging in',
            time_text(sum(duration_s) FILTER (WHERE phase = 'retrieving')) || ' retrieving'
        ),
        '; the longest transfer took ' || (SELECT took || ', ' || route FROM longest)
    ) AS message,
    'Cache shared inputs on the workers, and leave intermediate files there.' AS next_step,
    'critical_path' AS report
FROM critical_phase
WHERE
    run_id = :run_id AND phase IN ('staging in', 'retrieving')
    AND (SELECT has_entity(:run_id, 'transfer'))
HAVING sum(duration_s) > 0.1 * makespan_of(:run_id);
