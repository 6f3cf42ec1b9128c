-- ---
-- title: The bottleneck actor
-- description: >
--   The actor with the most time from reads to writes, wherever tokens pile up. The cost is its
--   lead over the next.
-- needs: [firing]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH busiest AS (
    SELECT
        actor_id,
        count(token_duration_ns) AS firings,
        sum(token_duration_ns) / 1e9 AS busy_s,
        lead(sum(token_duration_ns)) OVER (ORDER BY sum(token_duration_ns) DESC) / 1e9 AS next_s
    FROM firings(:run_id)
    WHERE token_duration_ns IS NOT NULL AND (SELECT has_entity(:run_id, 'firing'))
    GROUP BY actor_id
    ORDER BY busy_s DESC
    LIMIT 1
)

SELECT
    busiest.busy_s - coalesce(busiest.next_s, 0) AS cost_s,
    sentence(
        'actor ' || worker.name || ' is the bottleneck: its ',
        count_text(busiest.firings, 'firing') || ' worked for ' || time_text(busiest.busy_s),
        ', ' || percent_text(busiest.busy_s, makespan_of(:run_id)) || ' of the run',
        ', and those of no other actor for more than ' || time_text(busiest.next_s)
    ) AS message,
    'Speed that actor up, or run several copies of it.' AS next_step,
    'actor_firings' AS report
FROM busiest
INNER JOIN worker ON worker.run_id = :run_id AND busiest.actor_id = worker.worker_id
WHERE busiest.busy_s - coalesce(busiest.next_s, 0)
    > threshold('least_share') * makespan_of(:run_id);
