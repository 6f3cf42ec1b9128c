-- ---
-- title: Counters
-- description: One row per counter, over all its samples.
-- needs: [counter]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   by:
--     type: text
--     default: run
--     choices: [run, program, rank, worker]
--     description: Give a row for each of these.
-- columns:
--   counter: {description: Its name.}
--   samples: {description: How often it was read.}
--   min: {description: The lowest value.}
--   max: {description: The highest.}
--   mean: {description: Over all samples.}
--   deviation: {description: "The standard deviation, over n - 1."}
--   skewness: {description: Null for a TAU profile.}
--   kurtosis: {description: "The excess, likewise."}
--   total: {description: "The sum of its values, or for a running total, of each worker's last."}
--   is_running_total: {description: "Whether each value includes the one before, as PAPI's do."}
--   part: {description: "The program, rank or worker, if `by` asks for one."}
-- chart: {type: table}
-- ---
WITH summed AS (
    SELECT
        total.counter_id,
        CASE :'by'
            WHEN 'program' THEN thread.program
            WHEN 'rank' THEN thread.rank
            WHEN 'worker' THEN thread.name
        END AS part,
        sum(total.samples) AS samples,
        min(total.min) AS lowest,
        max(total.max) AS highest,
        sum(total.sum) AS of_all,
        sum(total.last) AS of_last,
        pooled(total.samples, total.sum, total.m2, total.m3, total.m4) AS shape
    FROM counter_totals(:run_id) AS total
    LEFT JOIN thread ON thread.run_id = :run_id AND total.worker_id = thread.worker_id
    GROUP BY total.counter_id, part
)

SELECT
    ident.value AS counter,
    summed.samples::bigint,
    summed.lowest AS min,
    summed.highest AS max,
    rounded(summed.shape[1]) AS mean,
    rounded(summed.shape[2]) AS deviation,
    rounded(summed.shape[3]) AS skewness,
    rounded(summed.shape[4]) AS kurtosis,
    CASE ident.name WHEN 'running_total' THEN summed.of_last ELSE summed.of_all END AS total,
    ident.name = 'running_total' AS is_running_total,
    summed.part
FROM summed
INNER JOIN ident ON ident.run_id = :run_id AND summed.counter_id = ident.id
ORDER BY length(summed.part) ASC, summed.part ASC, ident.value ASC;
