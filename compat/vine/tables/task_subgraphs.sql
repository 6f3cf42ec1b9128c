-- A file is NAME:SECONDS, from its making to the task's dispatch, or from that dispatch to its
-- making.
SELECT
    subgraph AS subgraph_id,
    task AS task_id,
    report.execution_s AS task_execution_time,
    failures AS failure_count,
    recoveries AS recovery_count,
    timed.inputs AS input_files,
    timed.outputs AS output_files
FROM report
LEFT JOIN (
    SELECT
        task,
        string_agg(name || ':' || round(greatest(0, dispatch_s - created_s)::numeric, 2),
            '|' ORDER BY name)
        FILTER (WHERE NOT is_output) AS inputs,
        string_agg(name || ':' || round(greatest(0, created_s - dispatch_s)::numeric, 2),
            '|' ORDER BY name)
        FILTER (WHERE is_output) AS outputs
    FROM task_file
    INNER JOIN file USING (run_id, file_id)
    INNER JOIN tried USING (run_id, task_id)
    WHERE run_id = :run_id AND try = tries AND producer_id IS NOT NULL
    GROUP BY task
) AS timed USING (task)
ORDER BY subgraph, length(task), task;
