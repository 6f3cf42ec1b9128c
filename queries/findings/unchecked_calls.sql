-- ---
-- title: Function calls that may have raised
-- description: >
--   A hint. The engine logs a function call that raised an exception as a success.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
SELECT
    'hint' AS cause,
    NULL AS cost_s,
    sentence(
        'the logs cannot tell whether any of the ' || count_text(count(*), 'function call'),
        ' raised an exception: such a call is logged as a success'
    ) AS message,
    'Check their outputs in the program.' AS next_step
FROM attempt
WHERE
    run_id = :run_id AND cores = 0 AND outcome = 'succeeded'
    AND (SELECT library_tasks > 0 FROM run_summary WHERE run_id = :run_id)
HAVING count(*) > 0;
