-- ---
-- title: The bottleneck of a stream
-- description: >
--   The busiest subtask that is no source, among stages that stream to one another. The cost is its
--   lead over the next.
-- needs: [stage]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH busiest AS (
    SELECT
        *,
        lead(busy_s) OVER (ORDER BY busy_s DESC) AS next_s,
        sum(records) OVER (PARTITION BY category) AS all_records
    FROM stream_consumers(:run_id)
    ORDER BY busy_s DESC
    LIMIT 1
)

SELECT
    busy_s - coalesce(next_s, 0) AS cost_s,
    sentence(
        'subtask ' || subtask || ' of ' || category || ' is the bottleneck: it was busy for ',
        time_text(busy_s),
        ' with ' || percent_text(records, all_records) || ' of that operator''s records',
        ', and no other consumer for more than ' || time_text(next_s)
    ) AS message,
    'Spread its keys if it has most of the records, and else profile it.' AS next_step,
    'flink_vertices' AS report
FROM busiest
WHERE busy_s - coalesce(next_s, 0) > threshold('least_share') * makespan_of(:run_id);
