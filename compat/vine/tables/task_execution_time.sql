SELECT
    global_index AS "Global Index",
    coalesce(report.execution_s, on_worker_s) AS "Execution Time",
    task AS "Task ID",
    try AS "Task Try ID",
    (status = 0)::integer AS "Ran to Completion"
FROM report
INNER JOIN tried USING (task, try)
ORDER BY global_index;
