-- For `runsilo runs`. :ids is null for all runs. :sort is a column's name or tag:KEY.
WITH listed AS MATERIALIZED (
    SELECT
        run.run_id AS id,
        run.name,
        run.owner,
        run.system,
        run.state,
        run.outcome,
        run.started_at,
        run.makespan_s,
        run_summary.tasks,
        run_summary.workers,
        run.tags
    FROM run
    INNER JOIN run_summary USING (run_id)
    WHERE :ids IS NULL OR run.run_id = any(:ids::integer[])
)

SELECT listed.*
FROM listed
CROSS JOIN LATERAL (
    SELECT CASE
        WHEN starts_with(:sort, 'tag:') THEN tags ->> substr(:sort, 5)
        WHEN :sort != 'id' THEN to_jsonb(listed) ->> :sort
        END AS key
) AS sort
ORDER BY tag_number(sort.key), sort.key COLLATE "C", listed.id;
