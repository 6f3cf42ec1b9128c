-- A run as WfFormat 1.5. That allows few characters in an id, so a name with others has them
-- replaced, and # and a number added. It has no outcomes, so only what succeeded is executed.
WITH this_run AS MATERIALIZED (
    SELECT
        *,
        CASE
            WHEN name ~ '^[0-9a-zA-Z_.-]+$' THEN name
            ELSE regexp_replace(name, '[^0-9a-zA-Z_.-]', '_', 'g') || '#' || task_id
        END AS id
    FROM task
    WHERE run_id = :run_id AND is_users_task(role)
),

named_file AS MATERIALIZED (
    SELECT
        file_id,
        size_bytes,
        CASE
            WHEN name ~ '^[0-9a-zA-Z_./:-]+$' THEN name
            ELSE regexp_replace(name, '[^0-9a-zA-Z_./:-]', '_', 'g') || '#' || file_id
        END AS id
    FROM file
    WHERE run_id = :run_id
),

link AS (
    SELECT
        child_id AS task_id,
        'parents' AS list,
        id
    FROM edge INNER JOIN this_run ON parent_id = task_id WHERE edge.run_id = :run_id
    UNION ALL
    SELECT
        parent_id,
        'children',
        id
    FROM edge INNER JOIN this_run ON child_id = task_id WHERE edge.run_id = :run_id
    UNION ALL
    SELECT
        task_id,
        CASE WHEN is_output THEN 'out' ELSE 'in' END,
        id
    FROM task_file INNER JOIN named_file USING (file_id) WHERE run_id = :run_id
),

specified AS (
    SELECT
        min(ordinal) AS ordinal,
        json_build_object(
            'name', coalesce(nullif(category, ''), this_run.id),
            'id', this_run.id,
            'parents',
            coalesce(json_agg(link.id ORDER BY link.id) FILTER (WHERE list = 'parents'), '[]'),
            'children',
            coalesce(json_agg(link.id ORDER BY link.id) FILTER (WHERE list = 'children'), '[]'),
            'inputFiles',
            coalesce(json_agg(link.id ORDER BY link.id) FILTER (WHERE list = 'in'), '[]'),
            'outputFiles',
            coalesce(json_agg(link.id ORDER BY link.id) FILTER (WHERE list = 'out'), '[]')
        ) AS fields
    FROM this_run LEFT JOIN link USING (task_id)
    GROUP BY this_run.id, category
),

machine AS MATERIALIZED (
    SELECT
        worker_id,
        cores,
        memory_bytes,
        regexp_replace(coalesce(host, name), '[^0-9a-zA-Z.-]', '-', 'g') AS node
    FROM worker
    WHERE run_id = :run_id
),

origin AS MATERIALIZED (
    SELECT coalesce(started_at, 'epoch') AS at FROM run WHERE run_id = :run_id
),

executed AS MATERIALIZED (
    SELECT
        ordinal,
        json_build_object(
            'id', id,
            'runtimeInSeconds', execution_s,
            'executedAt', instant((SELECT at FROM origin), start_s),
            'command', CASE WHEN command != '' THEN json_build_object('program', command) END,
            'coreCount', CASE WHEN attempt.cores >= 1 THEN attempt.cores END,
            'avgCPU', 100 * used_cores,
            'memoryInBytes', used_memory_bytes,
            'readBytes', usage -> 'read_bytes',
            'writtenBytes', usage -> 'written_bytes',
            'machines', CASE WHEN node IS NOT NULL THEN json_build_array(node) END
        ) AS fields
    FROM this_run
    INNER JOIN attempt USING (run_id, task_id)
    LEFT JOIN attempt_resource USING (run_id, task_id, try)
    LEFT JOIN machine USING (worker_id)
    WHERE run_id = :run_id AND try = tries AND outcome = 'succeeded' AND execution_s IS NOT NULL
)

SELECT json_strip_nulls(json_build_object(
    'name', coalesce(info ->> 'application', name),
    'description', 'Exported by runsilo',
    'schemaVersion', '1.5',
    'runtimeSystem', json_build_object(
        'name', coalesce(info ->> 'engine', system),
        'version',
        coalesce(info ->> 'engine_version', info ->> 'version',
            info ->> 'scheduler_version', 'unknown')
    ),
    'workflow', json_build_object(
        'specification', json_build_object(
            'tasks', (SELECT json_agg(fields ORDER BY ordinal) FROM specified),
            'files', array(
                SELECT json_build_object('id', id, 'sizeInBytes', coalesce(size_bytes, 0))
                FROM named_file ORDER BY file_id
            )
        ),
        'execution', CASE WHEN EXISTS (SELECT FROM executed) THEN json_build_object(
            'makespanInSeconds', makespan_s,
            'executedAt', (SELECT at FROM origin),
            'tasks', (SELECT json_agg(fields ORDER BY ordinal) FROM executed),
            'machines', (
                SELECT json_agg(json_build_object(
                    'nodeName', node,
                    'memoryInBytes', nullif(memory_bytes, 0),
                    'cpu', CASE WHEN cores >= 1 THEN json_build_object('coreCount', cores) END
                    ) ORDER BY node)
                FROM (
                    SELECT
                        node,
                        round(max(cores)) AS cores,
                        max(memory_bytes) AS memory_bytes
                    FROM machine GROUP BY node
                ) AS hosts
            )
            ) END
    )
    ))
FROM run
WHERE
    run_id = :run_id AND EXISTS (SELECT FROM this_run)
    AND CASE WHEN run_id IS NOT NULL THEN tell(nullif(concat_ws(
        '; ',
        count_text(
            nullif((SELECT count(*) FROM this_run) - (SELECT count(*) FROM executed), 0), 'task'
        )
        || ' did not succeed, or not in a known time, and WfFormat gets no execution of those',
        (SELECT count_text(nullif(count(*), 0), 'file') FROM named_file WHERE size_bytes IS NULL)
        || ' of unknown size will have the size 0'
        ), '')) END;
