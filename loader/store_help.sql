-- What the charts and the pages of a large run would take too long to work out when they are asked.
SELECT
    store_drawing(:run_id),
    store_levels(:run_id),
    store_worker_lists(:run_id)
WHERE is_large_run(:run_id) AND has_entity(:run_id, 'task')
