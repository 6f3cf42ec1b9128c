-- For step.sql.
SELECT * FROM state_stays(:run_id) -- noqa: L044
