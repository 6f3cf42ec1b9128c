-- For graph.sql, from a report with the columns of task_subgraphs.
SELECT
    task.task_id,
    task.ordinal,
    report.subgraph,
    report.task,
    report.state,
    report.execution_s,
    report.failures,
    report.recoveries,
    report.category,
    task.task_id IN (SELECT task_id FROM critical_attempts(:run_id)) AS is_critical
FROM ({{report}}) AS report
INNER JOIN task ON task.run_id = :run_id AND task.name = report.task
