SELECT
    global_index AS "Global Index",
    dependencies AS "Dependency Count"
FROM report
INNER JOIN tried USING (task)
WHERE try = 1
ORDER BY global_index;
