-- ---
-- title: Task
-- description: What is known of it as a whole.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: figures}
-- ---
SELECT
    state,
    category,
    role,
    tries,
    done_s,
    command
FROM task
WHERE run_id = :run_id AND task_id = (SELECT task_named(:run_id, :name));
