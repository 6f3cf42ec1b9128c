-- ---
-- title: The context of a call
-- description: >
--   One row per fact about one call. Unless one is named, that is the anomaly that lost the most
--   time.
-- needs: [stored_call]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   call: {type: text, default: null, description: "Any stored call, as WORKER#ORDINAL."}
--   method:
--     type: text
--     default: tail
--     choices: [tail, hbos, sstd]
--     description: Whose model to give.
--   worker: {type: text, default: null, description: "Narrows the choice, as in anomalies."}
--   function: {type: text, default: null, description: Likewise.}
--   call_index: {type: integer, default: null, description: Likewise.}
-- columns:
--   part:
--     description: >
--       call; model; normal, a typical call of its function; host; stack, from its caller up; the
--       calls entered before and after it; message, among those; counter.
--   name: {description: "The function, host, type of message or counter."}
--   start_s: {unit: seconds, description: When it began.}
--   inclusive_s: {unit: seconds, description: Of a call. Null if it never ends.}
--   exclusive_s: {unit: seconds, description: Likewise.}
--   value: {description: "The score, a message's bytes, or a counter's value."}
--   call: {link: call, description: WORKER#ORDINAL.}
--   detail: {description: The rest in words.}
-- chart: {type: table}
-- ---
SELECT
    part,
    name,
    seconds(start_ns - (SELECT origin_ns FROM run WHERE run_id = :run_id)) AS start_s,
    seconds(inclusive_ns) AS inclusive_s,
    seconds(exclusive_ns) AS exclusive_s,
    rounded(value) AS value,
    call,
    detail
FROM call_context(
    :run_id,
    nullif(:'call', ''),
    :'method',
    nullif(:'worker', ''),
    nullif(:'function', ''),
    :call_index
);
