-- What `watch` shows of a run and its sub-workflows. Among others, a sub-workflow has no row, since
-- its parent sums it. :seen is the number of anomalies that it showed last.
WITH this_run AS MATERIALIZED (
    SELECT
        run.*,
        run_family(run_id) AS family,
        entities
    FROM run INNER JOIN run_summary USING (run_id)
    WHERE run_id = :run_id
),

progress AS MATERIALIZED (SELECT * FROM run_progress(:run_id, :like)
),

last_try AS MATERIALIZED (
    SELECT CASE
            WHEN task.state != 'unfinished' THEN task.state
            WHEN try IS NULL THEN 'not submitted'
            WHEN coalesce(end_s, reported_s) IS NOT NULL THEN 'retrieving'
            WHEN requeue_s IS NOT NULL AND resume_s IS NULL THEN 'held or evicted'
            WHEN arrived_s(attempt) IS NOT NULL THEN 'running'
            ELSE 'queued'
        END AS state
    FROM task
    LEFT JOIN attempt USING (run_id, task_id)
    WHERE
        run_id = any((SELECT family FROM this_run)::integer[]) AND is_users_task(role)
        AND coalesce(try, 0) = tries
),

failure AS MATERIALIZED (
    SELECT
        format('%s try %s: %s', task.name, try,
            coalesce(reason, 'exit code ' || exit_code, attempt.outcome)) AS text,
        row_number() OVER (ORDER BY origin_ns / 1e9 + attempt.done_s DESC, task.ordinal DESC) AS age
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    INNER JOIN run USING (run_id)
    WHERE run_id = any((SELECT family FROM this_run)::integer[])
        AND is_failure(attempt.outcome)
),

anomaly AS MATERIALIZED (
    SELECT
        format(
            '%s on %s took %s, usually %s', named.value, worker.name,
            time_text(seconds(exclusive_ns)), time_text(usual_ns / 1e9)
        ) AS text,
        row_number() OVER (ORDER BY start_ns + inclusive_ns DESC) AS age
    FROM judged_calls(:run_id) AS judged
    INNER JOIN function_names(:run_id) AS named ON function_id = named.id
    INNER JOIN worker ON worker.run_id = :run_id AND judged.worker_id = worker.worker_id
),

waiting AS (
    SELECT DISTINCT ON (link)
        link,
        written - read AS tokens
    FROM link_levels(:run_id)
    ORDER BY link ASC, time_ns DESC
),

line (place, age, label, text) AS MATERIALIZED (
    SELECT
        1,
        0,
        'progress',
        concat_ws(
            ', ', done || coalesce(' of ' || total || ' tasks', '') || ' done',
            time_text(elapsed_s) || ' elapsed',
            CASE WHEN eta_s > 0 THEN format(
                'about %s left (%s to %s), by %s', time_text(eta_s), time_text(eta_low_s),
                time_text(eta_high_s), basis
                ) END
        )
    FROM progress
    UNION ALL
    SELECT
        2,
        0,
        'no ETA',
        reason
    FROM progress
    UNION ALL
    SELECT
        3,
        0,
        'includes',
        nullif(cardinality(family) - 1, 0) || ' sub-workflow(s)'
    FROM this_run
    UNION ALL
    SELECT
        4,
        0,
        'tasks',
        string_agg(tasks || ' ' || state, ', ' ORDER BY array_position(
            '{not submitted, queued, held or evicted, running, retrieving, succeeded}'::text[],
            state
            ))
    FROM (SELECT
        state,
        count(*) AS tasks
        FROM last_try GROUP BY state) AS counted
    UNION ALL
    SELECT
        5,
        0,
        'workers',
        count(*) FILTER (WHERE leave_s IS NULL) || ' connected, '
        || count(*) FILTER (WHERE leave_reason = 'lost') || ' lost'
    FROM worker WHERE run_id = :run_id AND join_s IS NOT NULL HAVING count(*) > 0
    UNION ALL
    SELECT
        6,
        0,
        'queues',
        string_agg(tokens || ' before ' || to_port, ', ' ORDER BY tokens DESC, link ASC)
    FROM waiting INNER JOIN link_names(:run_id) USING (link) WHERE tokens > 0
    UNION ALL
    SELECT
        7,
        0,
        'failures',
        count(*) || ' attempt(s)'
    FROM failure HAVING count(*) > 0
    UNION ALL
    SELECT
        7,
        age,
        '',
        text
    FROM failure WHERE age <= 5
    UNION ALL
    SELECT
        8,
        0,
        'errors',
        string_agg(value, '; ')
    FROM this_run, jsonb_each_text(notes)
    WHERE key LIKE 'error %' OR key = 'ranks'
    UNION ALL
    SELECT
        9,
        0,
        'anomalies',
        count(*) || coalesce(', ' || nullif(greatest(0, count(*) - :seen), 0) || ' new', '')
    FROM anomaly HAVING count(*) > 0
    UNION ALL
    SELECT
        9,
        age,
        '',
        text
    FROM anomaly WHERE age <= 5
)

SELECT
    name,
    concat_ws(', ', state, outcome),
    extract(EPOCH FROM coalesce(
        (
            SELECT max(started_at + makespan_s * interval '1 second') FROM run
            WHERE run_id = any((SELECT family FROM this_run)::integer[])
        ),
        loaded_at
    )),
    (SELECT CASE WHEN fraction_done = 1 AND state != 'complete' THEN 0.99 ELSE fraction_done END
        FROM progress),
    (
        SELECT string_agg(format('  %-10s %s', label, translate(text, E'\n', ' ')),
            E'\n' ORDER BY place, age)
        FROM line WHERE text IS NOT NULL
    ),
    (SELECT count(*) FROM anomaly)
FROM this_run
WHERE not(:is_among_others AND parent_run_id IS NOT NULL);
