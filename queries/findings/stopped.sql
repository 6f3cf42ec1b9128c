-- ---
-- title: A run that failed though no task did
-- description: >
--   Its engine gave up, or its tasks were cancelled. This comes first, and if no task succeeded
--   it costs the whole makespan.
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH stop AS (
    SELECT value::integer AS exit_code
    FROM event
    WHERE run_id = :run_id AND kind = 'engine.stop'
    ORDER BY time_ns DESC, id DESC
    LIMIT 1
),

cancelled AS (
    SELECT array_agg(name ORDER BY ordinal) AS names
    FROM task
    WHERE run_id = :run_id AND state = 'cancelled' AND is_users_task(role)
)

SELECT
    'unfinished' AS cause,
    TRUE AS comes_first,
    CASE WHEN run_summary.succeeded_tasks = 0 THEN run.makespan_s ELSE 0 END AS cost_s,
    sentence(
        'the run failed',
        CASE WHEN run_summary.attempts = 0 THEN ' before any task ran' END,
        ': ' || (SELECT names_text(names, 'task') FROM cancelled WHERE names IS NOT NULL)
        || CASE WHEN run_summary.cancelled_tasks = 1 THEN ' was' ELSE ' were' END || ' cancelled',
        '; ' || count_text(
            nullif((SELECT count(*) FROM job WHERE run_id = :run_id AND outcome = 'failed'), 0),
            'job'
        ) || ' failed',
        '; its engine stopped with the status ' || (SELECT nullif(exit_code, 0) FROM stop),
        ': ' || coalesce(run.notes ->> 'error', run.notes ->> 'error 1')
    ) AS message,
    'Read the end of the engine''s own log for who stopped it, and why.' AS next_step,
    'summary' AS report
FROM run
INNER JOIN run_summary USING (run_id)
WHERE
    run_id = :run_id AND run.outcome = 'failed' AND run_summary.failed_tasks = 0
    -- Otherwise the finding `unfinished` tells of it.
    AND NOT EXISTS (
        SELECT FROM task
        WHERE task.run_id = :run_id AND task.state = 'unfinished' AND task.tries > 0
            AND is_work(task.role)
    );
