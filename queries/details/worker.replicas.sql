-- ---
-- title: Files
-- description: Each stay of a file in its cache.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- needs: [replica]
-- chart: {type: table}
-- ---
SELECT
    file.name AS file,
    replica.add_s,
    replica.drop_s,
    replica.size_bytes
FROM replica
INNER JOIN file USING (run_id, file_id)
WHERE
    run_id = :run_id
    AND replica.worker_id = (SELECT worker_id FROM worker WHERE run_id = :run_id AND name = :name)
ORDER BY replica.add_s, file.name;
