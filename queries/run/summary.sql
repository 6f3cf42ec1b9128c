-- ---
-- title: The run at a glance
-- description: >
--   One row. Recovery tasks and library instances are the engine's own, and are counted apart from
--   the tasks and attempts.
-- caption: Recovery tasks and libraries are the engine's own, and are counted apart.
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   tasks: {description: Tasks that the user submitted. A retry is not a new task.}
--   succeeded: {description: Those whose last attempt ran and exited with 0.}
--   failed: {description: "Those whose last attempt failed, if only by its exit code."}
--   cancelled: {description: Those that were cancelled.}
--   unfinished: {description: Those with no outcome where the log ends.}
--   attempts: {description: "Tries of those tasks, including any that were only queued."}
--   failed_attempts: {description: Attempts that failed or were lost with their worker.}
--   recovery_tasks: {description: Tasks that the engine added to make lost files again.}
--   library_tasks: {description: Instances of libraries that serve function calls.}
--   workers: {description: Workers that ever joined.}
--   lost_workers: {description: Those that left without being released.}
--   makespan_s: {unit: seconds, description: From the engine's start to its stop or last event.}
--   execution_s: {unit: seconds, description: Sum of the attempts' known execution times.}
--   state: {description: "Of the log: complete, or incomplete if it stops short."}
--   skipped_lines: {description: Lines that could not be read. They are in load_problem.}
-- chart: {type: figures}
-- ---
SELECT
    run_summary.tasks,
    run_summary.succeeded_tasks AS succeeded,
    run_summary.failed_tasks AS failed,
    run_summary.cancelled_tasks AS cancelled,
    run_summary.unfinished_tasks AS unfinished,
    run_summary.attempts,
    run_summary.failed_attempts,
    run_summary.recovery_tasks,
    run_summary.library_tasks,
    run_summary.workers,
    run_summary.lost_workers,
    run.makespan_s,
    run_summary.execution_s,
    run.state,
    run.skipped_lines
FROM run
INNER JOIN run_summary USING (run_id)
WHERE run.run_id = :run_id;
