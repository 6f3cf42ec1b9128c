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
    unnest(file) AS file,
    unnest(add_s) AS add_s,
    unnest(drop_s) AS drop_s,
    unnest(size_bytes) AS size_bytes
FROM (
    SELECT * FROM listed_replicas
    WHERE
        run_id = :run_id
        AND worker_id = (SELECT worker_id FROM worker WHERE run_id = :run_id AND name = :name)
    ORDER BY part
) AS listed
UNION ALL
SELECT
    file,
    add_s,
    drop_s,
    size_bytes
FROM replicas_to_list(:run_id)
WHERE
    worker_id = (SELECT worker_id FROM worker WHERE run_id = :run_id AND name = :name)
    AND NOT EXISTS (SELECT FROM listed_replicas WHERE run_id = :run_id);
