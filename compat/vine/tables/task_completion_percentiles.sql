SELECT
    percentile AS "Percentile",
    elapsed((SELECT first_s FROM base), completion_s) AS "Completion Time"
FROM report
WHERE completion_s IS NOT NULL
ORDER BY percentile;
