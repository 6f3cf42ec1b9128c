SELECT
    elapsed((SELECT first_s FROM base), time_s) AS time,
    workers AS "Active Workers (count)"
FROM report
ORDER BY time_s;
