-- For step.sql.
SELECT * FROM cache_stays(:run_id) -- noqa: L044
