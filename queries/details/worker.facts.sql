-- ---
-- title: Worker
-- description: What is known of it as a whole.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: figures}
-- ---
SELECT
    host,
    cores,
    memory_bytes,
    disk_bytes,
    join_s,
    leave_s,
    leave_reason,
    leave_detail
FROM worker WHERE run_id = :run_id AND name = :name;
