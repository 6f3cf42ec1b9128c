-- ---
-- title: File
-- description: What is known of it as a whole.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: figures}
-- ---
SELECT
    type,
    size_bytes,
    created_s,
    source
FROM file WHERE run_id = :run_id AND file_id = (SELECT file_named(:run_id, :name));
