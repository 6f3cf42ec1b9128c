SELECT
    number AS "ID",
    address AS "Worker IP Port",
    lifetime_s AS "LifeTime (s)"
FROM report
INNER JOIN entry USING (worker)
ORDER BY number;
