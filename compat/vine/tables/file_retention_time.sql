SELECT
    file_idx,
    file AS file_name,
    retention_s AS retention_time
FROM report
INNER JOIN made USING (file)
ORDER BY file_idx;
