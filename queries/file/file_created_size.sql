-- ---
-- title: Bytes that tasks have made over time
-- description: >
--   One row each time a task makes a file, with the totals so far. Copies, and files that are
--   made again, do not count.
-- caption: How much new data the tasks had made by each moment, without copies.
-- needs: [replica]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: When a file was made.}
--   created_bytes: {unit: bytes, description: Size of all files made so far.}
--   files: {description: Their number.}
--   unsized_files: {description: "Those whose size is not logged, and so not in created_bytes."}
-- chart: {type: step, x: time_s, y: created_bytes}
-- ---
SELECT DISTINCT ON (created_s)
    created_s AS time_s,
    sum(size_bytes) OVER (ORDER BY created_s) AS created_bytes,
    count(*) OVER (ORDER BY created_s) AS files,
    count(*) FILTER (WHERE size_bytes IS NULL) OVER (ORDER BY created_s) AS unsized_files
FROM file
WHERE run_id = :run_id AND created_s IS NOT NULL
ORDER BY created_s;
