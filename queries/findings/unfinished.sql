-- ---
-- title: What blocks an unfinished run
-- description: >
--   A run with work left has given nothing yet for its time, so this costs its whole makespan and
--   comes first.
-- params:
--   run_id: {type: run, description: The run to report on.}
-- ---
WITH open AS (
    SELECT
        task.name,
        task.task_id,
        worker.host,
        attempt_trouble.cause,
        task.category,
        CASE
            WHEN attempt_trouble.is_held THEN 'held'
            WHEN attempt.end_s IS NOT NULL THEN 'ended'
            WHEN arrived_s(attempt) IS NOT NULL THEN 'sent' -- noqa: L027
            ELSE 'queued'
        END AS state,
        coalesce(
            attempt_trouble.held_s, attempt.end_s, attempt.dispatch_s, attempt.ready_s, 0
        ) AS since_s
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    LEFT JOIN attempt_trouble USING (run_id, task_id, try)
    LEFT JOIN worker USING (run_id, worker_id)
    WHERE
        attempt.run_id = :run_id AND attempt.done_s IS NULL AND task.state = 'unfinished'
        AND is_work(task.role)
        AND (SELECT unfinished_tasks > 0 FROM run_summary WHERE run_id = :run_id)
),

usual AS (
    SELECT
        category,
        max(execution_s) AS longest_s
    FROM timed_attempts(:run_id)
    WHERE EXISTS (SELECT FROM open)
    GROUP BY category
),

blocker AS (
    SELECT
        open.state,
        -- Where a log just stops, only a task that is long overdue says anything about its host.
        open.state = 'held' OR coalesce(
            bool_or(makespan_of(:run_id) - open.since_s
                > threshold('outlier_ratio') * usual.longest_s), FALSE
        ) AND open.state = 'sent' AS is_to_blame,
        count(*) AS tasks,
        names_text(array_agg(open.name), 'task') AS names,
        names_text(array_agg(open.host)) AS hosts,
        min(open.cause) AS cause,
        makespan_of(:run_id) - min(open.since_s) AS waited_s
    FROM open
    LEFT JOIN usual ON coalesce(open.category, '') = usual.category
    GROUP BY open.state
    ORDER BY array_position(ARRAY['held', 'sent', 'ended', 'queued'], open.state)
    LIMIT 1
)

SELECT
    'unfinished' AS cause,
    TRUE AS comes_first,
    run.makespan_s AS cost_s,
    sentence(
        CASE
            WHEN blocker.state IS NULL AND run.state = 'live' THEN 'the run is still going'
            WHEN blocker.state IS NULL AND run.notes ?| '{missing, follower}'
                THEN coalesce(run.notes ->> 'missing', run.notes ->> 'follower')
            WHEN blocker.state IS NULL
                THEN 'the log stops short at ' || time_text(run.makespan_s)
                || ': the engine was killed, or the logs were copied while it ran'
            WHEN blocker.state = 'held' THEN 'the run waits for held ' || blocker.names
            WHEN blocker.state = 'ended' THEN 'the run waits for the results of ' || blocker.names
            WHEN blocker.state = 'queued' THEN 'no worker has taken ' || blocker.names
            WHEN run.state = 'complete' THEN blocker.names || ' never came back'
            ELSE 'the run waits for ' || blocker.names || ' to come back'
        END,
        CASE WHEN blocker.state = 'sent' THEN ' from ' || blocker.hosts END,
        ', for ' || time_text(blocker.waited_s) || CASE run.state
            WHEN 'live' THEN ' so far'
            WHEN 'complete' THEN ' until the run ended'
            ELSE ' where the log stops'
        END,
        '; ' || count_text(
            nullif(run_summary.unfinished_tasks - coalesce(blocker.tasks, 0), 0),
            CASE WHEN blocker.state IS NULL THEN 'task is' ELSE 'more task is' END,
            CASE WHEN blocker.state IS NULL THEN 'tasks are' ELSE 'more tasks are' END
        ) || ' unfinished',
        CASE WHEN blocker.state = 'held' THEN ': ' || blocker.cause END
    ) || coalesce(' ' || now.message, '') AS message,
    CASE
        WHEN now.next_step IS NOT NULL THEN now.next_step
        WHEN blocker.state = 'held' THEN 'Remove the cause, and release the job.'
        WHEN blocker.state = 'sent'
            THEN 'Check that the host is alive, and give tasks a time limit.'
        WHEN blocker.state = 'queued'
            THEN 'Check that a connected worker is large enough for what is asked.'
        WHEN blocker.state IS NULL AND run.notes ? 'missing'
            THEN 'Load the logs again with all their parts.'
        ELSE 'See whether the engine is alive. If so, load the logs again once they have grown.'
    END AS next_step,
    CASE WHEN run_summary.tasks > 0 THEN 'unfinished' ELSE 'progress' END AS report,
    ARRAY(SELECT open.task_id FROM open WHERE open.state = blocker.state) AS task_ids
FROM run
INNER JOIN run_summary USING (run_id)
LEFT JOIN blocker ON run.state != 'incomplete' OR blocker.is_to_blame
LEFT JOIN (
    SELECT * FROM holdup(:run_id) WHERE (SELECT state = 'live' FROM run WHERE run_id = :run_id)
) AS now ON TRUE
WHERE
    run.run_id = :run_id AND (run.state != 'complete' OR blocker.state IS NOT NULL)
    AND NOT run.notes ? 'ranks';
