-- ---
-- title: Anomalies that were dropped
-- description: >
--   A hint. Of a reduced trace, the calls that looked normal when they were dropped, and that its
--   final models flag.
-- needs: [stored_call]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
SELECT
    'hint' AS cause,
    NULL AS cost_s,
    sentence(
        'at least ' || count_text(sum(dropped.calls), 'more call'),
        ' of ' || names_text(array_agg(named.value), 'function'),
        ' would be flagged, but looked normal at the time and were not kept'
    ) AS message,
    'Load the trace with all its calls to see them.' AS next_step
FROM dropped_anomalies(:run_id) AS dropped
INNER JOIN function_names(:run_id) AS named ON dropped.function_id = named.id
HAVING count(*) > 0;
