-- For graph.sql.
SELECT * FROM drawn_task -- noqa: L044
WHERE run_id = :run_id
UNION ALL
SELECT * FROM tasks_to_draw(:run_id)
WHERE NOT EXISTS (SELECT FROM drawn_task WHERE run_id = :run_id)
