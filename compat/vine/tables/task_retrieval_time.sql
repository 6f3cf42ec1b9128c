SELECT
    global_index AS "Global Index",
    retrieval_s AS "Retrieval Time",
    task AS "Task ID",
    try AS "Task Try ID"
FROM report
INNER JOIN tried USING (task, try)
ORDER BY global_index;
