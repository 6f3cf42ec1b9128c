-- ---
-- title: Progress
-- description: One row, as of the log's last event. Sub-workflows are included.
-- caption: As of the log's last event, with sub-workflows.
-- params:
--   run_id: {type: run, description: The run to report on.}
--   like: {type: text, default: null, description: The name of an earlier run to go by.}
-- columns:
--   fraction_done: {description: "From 0 to 1. Of a workflow, it is of the expected work."}
--   eta_s: {unit: seconds, description: The time that is left. Null if nothing supports a figure.}
--   elapsed_s: {unit: seconds, description: From the run's start to its last event.}
--   done: {description: "Tasks that have succeeded, or else firings or calls that have ended."}
--   total: {description: Tasks that are known so far.}
--   basis: {description: What the figures go by.}
--   reason: {description: Why there is no ETA.}
-- chart: {type: figures}
-- ---
SELECT
    fraction_done,
    eta_s,
    elapsed_s,
    done,
    total,
    basis,
    reason
FROM run_progress(:run_id, nullif(:'like', ''));
