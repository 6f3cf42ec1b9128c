-- What the charts and the pages of a large run would take too long to work out when they are asked.
SELECT
    CASE WHEN has_tasks THEN store_drawing(:run_id) END,
    CASE WHEN has_tasks THEN store_levels(:run_id) END,
    CASE WHEN has_tasks THEN store_worker_lists(:run_id) END,
    CASE WHEN has_tasks THEN store_file_events(:run_id) END,
    store_paths(:run_id)
FROM has_entity(:run_id, 'task') AS has_tasks
WHERE is_large_run(:run_id)
