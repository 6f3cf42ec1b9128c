SELECT
    global_index AS "Global Index",
    response_s AS "Response Time",
    task AS "Task ID",
    try AS "Task Try ID",
    was_dispatched::integer AS "Was Dispatched"
FROM report
INNER JOIN tried USING (task, try)
ORDER BY global_index;
