-- ---
-- title: Ranks that are missing
-- description: Of a collected run, the ranks whose collectors went away or never came.
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
SELECT
    'unfinished' AS cause,
    TRUE AS comes_first,
    makespan_s AS cost_s,
    sentence(notes ->> 'ranks') AS message,
    'Start the collector again on the same trace; nothing is counted twice.' AS next_step
FROM run
WHERE run_id = :run_id AND notes ? 'ranks';
