-- What decides the answers that the page of the runs :ids needs, as rows of a kind and a value.
WITH shown AS (
    SELECT
        run_id,
        makespan_s,
        entities
    FROM run INNER JOIN run_summary USING (run_id)
    WHERE run_id = any(:ids::integer[])
),

alone AS MATERIALIZED (
    SELECT * FROM shown WHERE cardinality(:ids::integer[]) = 1
)

SELECT DISTINCT
    'entity' AS kind,
    unnest(entities) AS value
FROM shown
UNION ALL
-- The stops of a slider.
SELECT
    'moment',
    round((generate_series(0, 49) * max(makespan_s) / 50)::numeric, 6)::float8::text
FROM shown
UNION ALL
(
    SELECT
        'call',
        worker.name || '#' || ordinal
    FROM judged_calls((SELECT run_id FROM alone WHERE 'stored_call' = any(entities)))
    INNER JOIN worker USING (worker_id)
    WHERE worker.run_id = (:ids::integer[])[1]
    ORDER BY exclusive_ns - usual_ns DESC
    LIMIT 50
)
UNION ALL
(
    SELECT
        'sub-workflow',
        member::text
    FROM (
        SELECT DISTINCT unnest(array_remove(run_family(run_id), run_id)) AS member FROM shown
    ) AS family
    ORDER BY member
    LIMIT 50
);
