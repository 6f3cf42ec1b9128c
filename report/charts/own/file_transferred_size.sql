-- For step.sql.
SELECT
    0 AS series_id,
    CASE
        WHEN error IS NOT NULL THEN 5
        ELSE array_position('{between_workers, from_manager, to_manager, from_url}', route)
    END AS y,
    end_s AS from_s,
    NULL::float8 AS to_s,
    coalesce(size_bytes, 0)::float8 AS amount
FROM transfer
WHERE run_id = :run_id
