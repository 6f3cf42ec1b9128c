-- The unit is that which suits the largest file.
SELECT
    file_idx,
    file AS file_name,
    'file_size_' || (ARRAY['bytes', 'kb', 'mb', 'gb', 'tb'])[power + 1] AS column_name,
    size_bytes / 1024::float8 ^ power AS value
FROM (
    SELECT
        *,
        least(4, floor(log(1024, greatest(1, max(size_bytes) OVER ()))))::integer AS power
    FROM made
) AS sized
ORDER BY file_idx;
