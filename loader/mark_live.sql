-- Makes a run live unless its log shows its end, and gives a LogEnd of loader.h. Events that are
-- named runsilo.* were inferred, so they show nothing.
WITH marks AS (
    SELECT
        coalesce(bool_or(kind = 'engine.start'), FALSE) AS has_start,
        coalesce(bool_or(kind = 'engine.stop'), FALSE) AS has_stop
    FROM event
    WHERE run_id = :run_id AND kind IN ('engine.start', 'engine.stop') AND name NOT LIKE 'runsilo.%'
),

judged AS (
    SELECT -- noqa: L036
        CASE
            WHEN :is_kept THEN 2
            WHEN has_stop AND (SELECT state FROM run WHERE run_id = :run_id) = 'complete' THEN 2
            WHEN has_start THEN 1
            WHEN (SELECT unfinished_tasks FROM run_summary WHERE run_id = :run_id) > 0 THEN 1
            ELSE 0
        END AS log_end
    FROM marks
),

marked AS ( -- noqa: L045
    UPDATE run -- noqa: PRS
    SET
        is_provisional = TRUE,
        state = CASE WHEN log_end < 2 THEN 'live' ELSE state END,
        outcome = CASE WHEN log_end = 2 THEN outcome END
    FROM judged
    WHERE run_id = :run_id AND (log_end < 2 OR :is_fresh)
)

SELECT log_end FROM judged;
