-- ---
-- needs: [entities/step]
-- public: [attempt_trouble]
-- ---

-- One row per attempt that was held or evicted, or in which a program or a PRE script failed.
--
-- Columns:
--   run_id: The run.
--   task_id: The task.
--   try: The attempt.
--   holds: How often it was held.
--   is_held: Whether it is held where the log ends.
--   held_s: When it was last held.
--   cut_offs: How often a hold or an eviction ended its execution.
--   paused_s: Time in those executions, and in holds that ended.
--   failed_programs_s: Time in invocations that failed.
--   cause: The reasons for its holds, or else what failed.
CREATE VIEW attempt_trouble AS
SELECT
    run_id,
    task_id,
    try,
    count(*) FILTER (WHERE type = 'hold') AS holds,
    bool_or(type = 'hold' AND duration_s IS NULL) AS is_held,
    max(start_s) FILTER (WHERE type = 'hold') AS held_s,
    count(*) FILTER (WHERE type = 'cut_off') AS cut_offs,
    sum(duration_s) FILTER (WHERE type IN ('hold', 'cut_off')) AS paused_s,
    sum(duration_s) FILTER (WHERE type = 'invocation') AS failed_programs_s,
    coalesce(
        string_agg(DISTINCT detail, '; ') FILTER (WHERE type = 'hold'),
        string_agg(DISTINCT fault, '; ') FILTER (WHERE type IN ('invocation', 'process')),
        string_agg(DISTINCT detail, '; ') FILTER (WHERE type = 'cut_off'),
        string_agg(DISTINCT fault, '; ') FILTER (WHERE type = 'pre_script')
    ) AS cause
FROM step
CROSS JOIN LATERAL (
    SELECT coalesce(program, type || coalesce(' ' || ordinal, ''))
        || CASE
            WHEN exit_code > 0 THEN ' exited with ' || exit_code
            WHEN exit_code < -1 THEN ' was ended by signal ' || abs(exit_code)
            ELSE ' failed'
        END
        || coalesce(' (' || detail || ')', '') AS fault
) AS trouble
WHERE type IN ('hold', 'cut_off') OR (has_failed AND type != 'post_script')
GROUP BY run_id, task_id, try;
