SELECT
    elapsed((SELECT first_s FROM base), time_s) AS time,
    between_workers_bytes / 1048576.0::float8 AS cumulative_size_mb
FROM report
ORDER BY time_s;
