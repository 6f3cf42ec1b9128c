SELECT
    CASE
        WHEN record = 'worker' THEN 'worker'
        WHEN status = 0 THEN 'successful_tasks'
        ELSE 'unsuccessful_tasks'
    END AS record_type,
    task AS task_id,
    try AS task_try_id,
    worker_entry,
    number AS worker_id,
    lane AS core_id,
    initcap((report.role = 'recovery')::text) AS is_recovery_task,
    replace(input_files, ' ', ', ') AS input_files,
    replace(output_files, ' ', ', ') AS output_files,
    CASE WHEN record = 'attempt'
        THEN coalesce(cardinality(string_to_array(input_files, ' ')), 0) END
    AS num_input_files,
    CASE WHEN record = 'attempt'
        THEN coalesce(cardinality(string_to_array(output_files, ' ')), 0) END
    AS num_output_files,
    status AS task_status,
    report.category,
    elapsed((SELECT first_s FROM base), report.ready_s) AS when_ready,
    elapsed((SELECT first_s FROM base), dispatch_s) AS when_running,
    elapsed((SELECT first_s FROM base), report.start_s) AS time_worker_start,
    elapsed((SELECT first_s FROM base), report.end_s) AS time_worker_end,
    coalesce(report.execution_s, elapsed(dispatch_s, done_s)) AS execution_time,
    elapsed((SELECT first_s FROM base), report.reported_s) AS when_waiting_retrieval,
    elapsed((SELECT first_s FROM base), report.collected_s) AS when_retrieved,
    CASE WHEN status != 0
        THEN elapsed((SELECT first_s FROM base), coalesce(report.abort_s, done_s)) END
    AS when_failure_happens,
    elapsed((SELECT first_s FROM base), done_s) AS when_done,
    CASE
        WHEN status = 120 THEN 'unsuccessful-worker-disconnected'
        WHEN status = 32 THEN 'unsuccessful-unknown'
        WHEN status != 0
            THEN 'unsuccessful-' || replace(replace(lower(report.reason), 'fixed_', ''), '_', '-')
    END AS unsuccessful_checkbox_name,
    CASE WHEN record = 'worker' THEN entry.attrs ->> 'id' END AS hash,
    CASE WHEN record = 'worker' THEN '[' || elapsed((SELECT first_s FROM base), join_s) || ']' END
    AS time_connected,
    CASE WHEN record = 'worker'
        THEN concat('[', elapsed((SELECT first_s FROM base), leave_s), ']') END
    AS time_disconnected,
    CASE WHEN record = 'worker' THEN entry.cores END AS cores,
    CASE WHEN record = 'worker' THEN entry.memory_bytes / 1048576.0::float8 END AS memory_mb,
    CASE WHEN record = 'worker' THEN entry.disk_bytes / 1048576.0::float8 END AS disk_mb,
    CASE WHEN record = 'worker' THEN coalesce((entry.attrs -> 'gpus')::float8, 0) END AS gpus
FROM report
LEFT JOIN tried USING (task, try)
LEFT JOIN entry USING (worker)
ORDER BY record, global_index, number;
