-- ---
-- title: Steps
-- description: The programs, scripts and pauses within its attempts.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- needs: [step]
-- chart: {type: table}
-- ---
SELECT
    try,
    type,
    program,
    start_s,
    duration_s,
    exit_code,
    cpu_s,
    memory_bytes,
    detail
FROM step
WHERE run_id = :run_id AND task_id = (SELECT task_named(:run_id, :name))
ORDER BY try, start_s;
