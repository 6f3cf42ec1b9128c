-- ---
-- title: The critical path
-- description: >
--   One row per stretch of the chain of attempts that decided the makespan, in order. The stretches
--   tile the makespan.
-- caption: >
--   What the run was waiting for at each moment, along the chain of tasks that decided its length.
-- needs: [attempt]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   task: {description: The source's id or name for the task. Null in the shutdown.}
--   phase:
--     description: >
--       not yet submitted, waiting for workers, engine delay, scripts, queued, staging in,
--       executing, retrieving, lost to a failed attempt, recovery or shutdown.
--   start_s: {unit: seconds, description: When it began.}
--   duration_s: {unit: seconds, description: Its length.}
--   end_s: {unit: seconds, description: When it ended.}
--   try: {description: "Which attempt of the task, from 1."}
--   category: {description: The task's category.}
--   worker: {description: Where the attempt was sent.}
-- chart: {type: spans, x: [start_s, end_s], series: phase, timed: true}
-- ---
SELECT
    task.name AS task,
    path.phase,
    path.start_s,
    path.duration_s,
    path.end_s,
    path.try,
    task.category,
    worker.name AS worker
FROM critical_phases(:run_id) AS path
LEFT JOIN task ON task.run_id = :run_id AND path.task_id = task.task_id
LEFT JOIN worker ON worker.run_id = :run_id AND path.worker_id = worker.worker_id
ORDER BY path.start_s;
