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
--   eta_low_s: {unit: seconds, description: A low figure for the time that is left.}
--   eta_high_s: {unit: seconds, description: And a high one.}
--   silent_s: {unit: seconds, description: For how long a live run has had nothing new.}
--   is_quiet: {description: Whether that is longer than its pace explains.}
-- chart: {type: figures}
-- ---
SELECT
    fraction_done,
    eta_s,
    elapsed_s,
    done,
    total,
    basis,
    reason,
    eta_low_s,
    eta_high_s,
    silent_s,
    is_quiet
FROM run_progress(:run_id, nullif(:'like', ''));
