-- ---
-- title: How the run ended
-- description: >
--   A note, which comes before all else: how long the run took, and whether it failed or did not
--   finish.
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
SELECT
    'note' AS cause,
    NULL AS cost_s,
    TRUE AS comes_first,
    run.name || CASE
        WHEN run.state = 'live' THEN ' is still going, after '
        WHEN run.state != 'complete' AND run.notes ? 'ranks' THEN ' lacks ranks, and covers '
        WHEN run.notes ? 'follower' THEN ' is no longer followed, and was last seen after '
        WHEN run.state != 'complete' AND run.notes ? 'missing'
            THEN ' has a gap in its log, which covers '
        WHEN run.state != 'complete' THEN ' did not finish: its log stops after '
        WHEN has_failed(run_id, (SELECT count(*) FROM resubmitted)) THEN ' failed after '
        WHEN run_summary.unfinished_tasks > 0 THEN ' ended with work left, after '
        ELSE ' took '
    END || coalesce(time_text(run.makespan_s), 'a time that its log does not give') || '.'
    AS message
FROM run
INNER JOIN run_summary USING (run_id)
WHERE run_id = :run_id;
