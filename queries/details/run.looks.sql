-- ---
-- title: Looks
-- description: >
--   The names that series can have in a run's charts, by kind. Each has a number, which gives it
--   the same look in every panel and at every zoom.
-- params:
--   run_id: {type: run}
-- chart: {type: table}
-- ---
WITH named (kind, name, place) AS (
    SELECT
        'category',
        coalesce(category, 'unknown'),
        min(ordinal)
    FROM task
    WHERE run_id = :run_id
    GROUP BY category
    UNION ALL
    SELECT
        'worker',
        name,
        worker_id
    FROM worker
    WHERE run_id = :run_id
    UNION ALL
    SELECT
        'trouble',
        outcome || ' ' || coalesce(reason, 'unknown'),
        min(coalesce(abort_s, done_s))
    FROM attempt
    WHERE run_id = :run_id AND outcome != 'succeeded'
    GROUP BY outcome, reason
    UNION ALL
    SELECT
        'activity',
        ident.value,
        -timed.total_ns
    FROM (
        SELECT
            data,
            sum(coalesce(value, dur_ns)) AS total_ns
        FROM event
        WHERE run_id = :run_id AND kind IN ('span', 'message')
        GROUP BY data
    ) AS timed
    INNER JOIN ident ON ident.run_id = :run_id AND timed.data = ident.id
    UNION ALL
    SELECT
        'operator',
        value,
        id
    FROM ident
    WHERE run_id = :run_id AND name = 'operator'
)

SELECT
    kind,
    name,
    look
FROM (
    SELECT
        *,
        row_number() OVER (PARTITION BY kind ORDER BY place, name) - 1 AS look
    FROM named
) AS numbered
WHERE look < 1000
UNION ALL
-- The timeline, the states and the critical path have different words for some phases.
SELECT
    'phase' AS kind,
    unnest(phase.names) AS name,
    phase.look
FROM (
    VALUES
    ('{executing}'::text[], 0), ('{retrieving}', 1), ('{recovery}', 2), ('{waiting, queued}', 3),
    ('{committing, staging in}', 4), ('{done, shutdown}', 5), ('{scripts}', 6), ('{sent}', 7),
    ('{not yet submitted}', 8), ('{lost to a failed attempt}', 9), ('{engine delay}', 10),
    ('{waiting for workers}', 11)
) AS phase (names, look);
