-- ---
-- title: The bottleneck of a trace
-- description: >
--   The worker, and the operator, with twice the critical participation of any other. The cost is
--   that lead.
-- needs: [message]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH critical AS (
    SELECT
        from_lane,
        operator_id,
        sum(path_share * (end_ns - start_ns)) / 1e9 AS critical_s
    FROM participation(:run_id)
    WHERE
        from_lane = to_lane
        AND (SELECT has_entity(:run_id, 'message') AND NOT has_entity(:run_id, 'attempt'))
    GROUP BY from_lane, operator_id
),

summed AS (
    SELECT
        'worker' AS kind,
        lane.worker AS name,
        sum(critical.critical_s) AS critical_s
    FROM critical
    INNER JOIN lane ON lane.run_id = :run_id AND critical.from_lane = lane.lane_id
    GROUP BY lane.worker
    UNION ALL
    SELECT
        'operator' AS kind,
        ident.value AS name,
        sum(critical.critical_s) AS critical_s
    FROM critical
    INNER JOIN ident ON ident.run_id = :run_id AND critical.operator_id = ident.id
    GROUP BY ident.value
),

ranked AS (
    SELECT
        *,
        lead(critical_s) OVER (PARTITION BY kind ORDER BY critical_s DESC) AS next_s,
        row_number() OVER (PARTITION BY kind ORDER BY critical_s DESC) AS rank
    FROM summed
)

SELECT
    critical_s - next_s AS cost_s,
    sentence(
        kind || ' ' || name || ' is the bottleneck: it holds ',
        percent_text(critical_s, makespan_of(:run_id)) || ' of the critical paths, and no other ',
        kind || ' more than ' || percent_text(next_s, makespan_of(:run_id))
    ) AS message,
    'See from which window it leads, and what it does there.' AS next_step,
    'critical_participation' AS report,
    'by=' || kind AS params
FROM ranked
WHERE rank = 1 AND critical_s > threshold('outlier_ratio') * next_s
    AND critical_s - next_s > threshold('least_share') * makespan_of(:run_id);
