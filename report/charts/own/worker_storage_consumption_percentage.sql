-- For step.sql.
SELECT
    series_id,
    y,
    stay.from_s,
    stay.to_s,
    disk_share(amount, disk_bytes) AS amount
FROM cache_stays(:run_id) AS stay
INNER JOIN worker ON run_id = :run_id AND series_id = worker_id
WHERE disk_bytes > 0
