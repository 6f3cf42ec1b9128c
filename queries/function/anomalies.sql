-- ---
-- title: Anomalous calls
-- description: >
--   One row per call whose exclusive time stands out among those of its program and function, on
--   all ranks. The one that lost the most time comes first.
-- caption: When and where calls took far longer than is usual for their function.
-- needs: [stored_call]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   method:
--     type: text
--     default: tail
--     choices: [tail, hbos, sstd]
--     description: The last two are Chimbuko's.
--   percentile: {type: number, default: 97, description: "For tail, which flags well above it."}
-- columns:
--   call: {link: call, description: "WORKER#ORDINAL, for anomaly_context."}
--   worker: {description: The thread that made it.}
--   function: {description: What was called.}
--   call_index: {description: "From 0, among that function's calls on that worker."}
--   start_s: {unit: seconds, description: When it was entered.}
--   exclusive_s: {unit: seconds, description: Its own time.}
--   usual_s: {unit: seconds, description: "The function's median, or for sstd its mean."}
--   score: {description: "Times the percentile, bits of surprise, or deviations from the mean."}
--   lane: {description: "The worker's place among all, from 1."}
-- chart: {type: scatter, x: start_s, y: lane, names: worker, series: function, timed: true}
-- ---
WITH placed AS (
    SELECT
        worker_id,
        name,
        row_number() OVER (
            ORDER BY program ASC, length(rank) ASC, rank ASC, length(name) ASC, name ASC
        ) AS lane
    FROM thread
    WHERE run_id = :run_id
)

SELECT
    placed.name || '#' || judged.ordinal AS call,
    placed.name AS worker,
    named.value AS function,
    judged.call_index,
    seconds(judged.start_ns - (SELECT origin_ns FROM run WHERE run_id = :run_id)) AS start_s,
    seconds(judged.exclusive_ns) AS exclusive_s,
    seconds(judged.usual_ns::bigint) AS usual_s,
    rounded(judged.score) AS score,
    placed.lane
FROM judged_calls(:run_id, :'method', :percentile) AS judged
INNER JOIN placed USING (worker_id)
INNER JOIN function_names(:run_id) AS named ON judged.function_id = named.id
ORDER BY judged.exclusive_ns - judged.usual_ns DESC, placed.lane ASC, judged.ordinal ASC;
