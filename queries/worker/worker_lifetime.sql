-- ---
-- title: How long each worker stayed, and why it left
-- description: >
--   One row per worker, in the order that they joined. Where that is not logged, as by HTCondor,
--   join_s is null and a host's lifetime runs from its first job to its last.
-- caption: A short bar is a worker that came late or left early.
-- needs: [worker]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   worker: {description: The worker's name.}
--   host: {description: Its host.}
--   cores: {description: The cores that it offers.}
--   join_s: {unit: seconds, description: When it connected.}
--   leave_s: {unit: seconds, description: When it left. Null if it is there where the log ends.}
--   lifetime_s: {unit: seconds, description: "From joining to leaving, or to the end of the log."}
--   leave_reason: {description: "released, idle or lost."}
--   leave_detail: {description: The source's own word for why.}
-- chart: {type: bar, x: worker, y: lifetime_s, series: leave_reason}
-- ---
SELECT
    worker.name AS worker,
    worker.host,
    worker.cores,
    worker.join_s,
    worker.leave_s,
    elapsed(worker.from_s, coalesce(worker.to_s, run.makespan_s)) AS lifetime_s,
    worker.leave_reason,
    worker.leave_detail
FROM worker
INNER JOIN run USING (run_id)
WHERE worker.run_id = :run_id
ORDER BY worker.from_s, worker.name;
