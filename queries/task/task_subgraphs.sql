-- ---
-- title: The separate graphs of a workflow
-- description: >
--   One row per task of the user's. Tasks are in one subgraph if dependencies join them; sharing
--   an input does not.
-- caption: >
--   Tasks and the files between them. Each subgraph is a set of tasks that dependencies join.
-- needs: [task]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   subgraph: {description: "From 1, largest first."}
--   task: {description: The source's id or name for the task.}
--   category: {description: The task's category.}
--   state: {description: "succeeded, failed, cancelled or unfinished."}
--   execution_s: {unit: seconds, description: Of its last attempt.}
--   failures: {description: Its attempts that failed or were lost.}
--   recoveries: {description: Recovery tasks that made one of its files again.}
--   input_files: {description: "The files that it reads, separated by spaces."}
--   output_files: {description: "The files that it is to write, separated by spaces."}
-- chart: {type: graph}
-- ---
SELECT
    member.subgraph,
    member.task,
    member.category,
    member.state,
    member.execution_s,
    member.failures,
    member.recoveries,
    task_file_names.input_files,
    task_file_names.output_files
FROM subgraph_tasks(:run_id) AS member
LEFT JOIN task_file_names
    ON task_file_names.run_id = :run_id AND member.task_id = task_file_names.task_id
ORDER BY member.subgraph, member.ordinal;
