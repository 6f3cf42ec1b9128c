SELECT
    elapsed((SELECT first_s FROM base), time_s) AS time,
    worker_entry AS column_name,
    transfers AS value
FROM report
INNER JOIN entry USING (worker)
ORDER BY time_s;
