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
    (
        SELECT min(least(attempt.dispatch_s, attempt.start_s, attempt.done_s)) FROM attempt
        WHERE attempt.run_id = :run_id AND attempt.task_id = task.task_id
    ) AS sent_s,
    done_s,
    command
FROM task
WHERE run_id = :run_id AND task_id = (SELECT task_named(:run_id, :name));
