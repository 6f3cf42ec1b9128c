SELECT
    elapsed((SELECT first_s FROM base), time_s) AS time,
    coalesce(100 * width_bucket(time_s, (SELECT times_s FROM finished)), 0)::float8
    / (SELECT nullif(tasks, 0) FROM finished) AS workflow_completion_percentage,
    worker_entry AS column_name,
    stored_bytes / 1048576.0::float8 AS value
FROM report
INNER JOIN entry USING (worker)
ORDER BY time_s;
