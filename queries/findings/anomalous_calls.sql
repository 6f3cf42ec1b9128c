-- ---
-- title: Anomalous calls
-- description: >
--   Calls that the method tail flags, by function. The cost is their time beyond the median, on the
--   worker that lost the most.
-- needs: [stored_call]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH lost AS (
    SELECT
        function_id,
        worker_id,
        count(*) AS calls,
        seconds(
            (array_agg(start_ns ORDER BY exclusive_ns DESC))[1]
            - (SELECT origin_ns FROM run WHERE run_id = :run_id)
        ) AS worst_from_s,
        seconds(max(exclusive_ns)) AS longest_s,
        min(usual_ns) / 1e9 AS usual_s,
        sum(exclusive_ns - usual_ns) / 1e9 AS excess_s
    FROM judged_calls(:run_id)
    WHERE (SELECT has_entity(:run_id, 'stored_call'))
    GROUP BY function_id, worker_id
)

SELECT
    'straggler' AS cause,
    max(lost.excess_s) AS cost_s,
    sentence(
        count_text(sum(lost.calls), 'anomalous call') || ' of ' || short_text(named.value),
        ' took up to ' || time_text(max(lost.longest_s)),
        ', where the median is ' || time_text(min(lost.usual_s)),
        ', on ' || names_text(array_agg(worker.name), 'worker')
    ) AS message,
    'Look at the context of the worst, to see what went on around it.' AS next_step,
    'anomalies' AS report,
    (array_agg(lost.worst_from_s ORDER BY lost.longest_s DESC))[1] AS from_s,
    (array_agg(lost.worst_from_s ORDER BY lost.longest_s DESC))[1] + max(lost.longest_s) AS to_s
FROM lost
INNER JOIN function_names(:run_id) AS named ON lost.function_id = named.id
INNER JOIN worker ON worker.run_id = :run_id AND lost.worker_id = worker.worker_id
GROUP BY named.value
HAVING max(lost.excess_s) > threshold('least_share_anomalies') * makespan_of(:run_id);
