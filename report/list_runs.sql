-- The runs as JSON. :ids is null for all, or for those loaded from :folder if that is given.
WITH listed AS MATERIALIZED (
    SELECT
        run.run_id AS id,
        name,
        owner,
        system,
        state,
        outcome,
        started_at,
        makespan_s,
        tasks,
        failed_attempts,
        workers,
        tags,
        parent_run_id,
        CASE WHEN :ids IS NOT NULL AND NOT :is_brief THEN json_build_object(
            'source', source, 'info', info, 'notes', notes, 'skipped_lines', skipped_lines,
            'entities', entities,
            'stamp', (
                SELECT max(kin.loaded_at) FROM run AS kin
                WHERE kin.run_id = any(run_family(run.run_id))
            ),
            'family', array(
                SELECT json_build_object('id', kin.run_id, 'name', kin.name)
                FROM run AS kin
                WHERE kin.run_id = run.parent_run_id OR kin.parent_run_id = run.run_id
                ORDER BY kin.run_id
            )
            ) END AS details
    FROM run
    INNER JOIN run_summary USING (run_id)
    WHERE
        run.run_id = any(:ids::integer[])
        OR (:ids IS NULL AND (:folder IS NULL OR starts_with(source || '/', :folder || '/')))
)

SELECT coalesce(json_agg(listed ORDER BY id), '[]') FROM listed;
