SELECT
    file_idx,
    file AS file_name,
    max_replicas AS max_simul_replicas
FROM report
INNER JOIN made USING (file)
ORDER BY file_idx;
