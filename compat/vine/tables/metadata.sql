-- Tasks are the user's, each once however often it was tried.
SELECT
    key,
    value
FROM run
INNER JOIN run_summary USING (run_id)
CROSS JOIN LATERAL json_each_text(json_build_object(
    'total_workers', workers,
    'total_tasks', tasks,
    'total_library_tasks', library_tasks,
    'total_all_tasks', tasks + library_tasks + recovery_tasks,
    'task_status_counts', (
        SELECT jsonb_object_agg(status, tasks)
        FROM (
            SELECT
                status,
                count(*) AS tasks
            FROM tried
            WHERE role = 'user' AND try = tries GROUP BY 1
        ) AS counted
    ),
    'successful_tasks', succeeded_tasks,
    'unsuccessful_tasks', tasks - succeeded_tasks,
    'recovery_tasks', recovery_tasks,
    'dispatched_tasks',
    (SELECT count(DISTINCT task) FROM tried WHERE role = 'user' AND dispatch_s IS NOT NULL),
    'undispatched_tasks',
    tasks - (SELECT count(DISTINCT task) FROM tried WHERE role = 'user' AND dispatch_s IS NOT NULL),
    'failed_tasks', failed_tasks,
    'recovery_successful', (SELECT count(*) FROM tried WHERE role = 'recovery' AND status = 0),
    'recovery_unsuccessful',
    recovery_tasks - (SELECT count(*) FROM tried WHERE role = 'recovery' AND status = 0),
    'total_files', (SELECT count(*) FROM made),
    'manager_start_time', seconds(origin_ns),
    'manager_end_time', seconds(origin_ns) + makespan_s,
    'manager_duration', makespan_s
    ))
WHERE run_id = :run_id;
