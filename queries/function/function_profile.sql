-- ---
-- title: Function profile
-- description: >
--   One row per function, the most exclusive time first. Inclusive time counts a recursion once.
--   Calls that never end are in no figure. A TAU profile has no deviation, extremes or shape.
-- caption: The functions with the most time of their own come first.
-- needs: [function_total]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   by:
--     type: text
--     default: run
--     choices: [run, program, rank, worker]
--     description: Give a row for each of these.
--   time:
--     type: text
--     default: exclusive
--     choices: [exclusive, inclusive]
--     description: What the columns from mean_s to kurtosis are of.
--   metric: {type: text, default: null, description: "Of a profile's metrics. By default, TIME."}
-- columns:
--   function: {description: Its name.}
--   calls: {description: Those that ended.}
--   inclusive_s: {unit: seconds, description: With what it called. Null if the metric is a count.}
--   exclusive_s: {unit: seconds, description: Without that.}
--   exclusive_pct: {unit: percent, description: Of all functions' exclusive time or count.}
--   mean_s: {unit: seconds, description: Of one call.}
--   deviation_s: {unit: seconds, description: "The standard deviation, over n - 1."}
--   min_s: {unit: seconds, description: The shortest.}
--   max_s: {unit: seconds, description: The longest.}
--   skewness: {description: Above 0 where a few calls are much slower than the rest.}
--   kurtosis: {description: "The excess, which is 0 for a normal distribution."}
--   part: {description: "The program, rank or worker, if `by` asks for one."}
--   metric: {description: What was measured.}
--   inclusive_count: {description: "Where that is not a time, its inclusive total."}
--   exclusive_count: {description: And its exclusive one.}
-- chart: {type: table}
-- ---
WITH summed AS (
    SELECT
        total.function_id,
        CASE :'by'
            WHEN 'program' THEN thread.program
            WHEN 'rank' THEN thread.rank
            WHEN 'worker' THEN thread.name
        END AS part,
        total.metric,
        CASE WHEN total.is_time THEN 1e9::float8 END AS per_s,
        sum(total.calls) AS calls,
        sum(total.inclusive) AS inclusive,
        sum(total.exclusive) AS exclusive,
        min(total.min) AS shortest,
        max(total.max) AS longest,
        pooled(total.calls, total.sum, total.m2, total.m3, total.m4) AS shape
    FROM function_totals(:run_id, :'time' = 'inclusive') AS total
    INNER JOIN thread ON thread.run_id = :run_id AND total.worker_id = thread.worker_id
    WHERE total.metric = (SELECT chosen_metric(:run_id, nullif(:'metric', '')))
    GROUP BY total.function_id, part, total.metric, total.is_time
)

SELECT
    named.value AS function,
    summed.calls::bigint,
    summed.inclusive / summed.per_s AS inclusive_s,
    summed.exclusive / summed.per_s AS exclusive_s,
    rounded(
        100 * summed.exclusive / nullif(sum(summed.exclusive) OVER (PARTITION BY summed.part), 0)
    ) AS exclusive_pct,
    rounded(summed.shape[1] / summed.per_s) AS mean_s,
    rounded(summed.shape[2] / summed.per_s) AS deviation_s,
    summed.shortest / summed.per_s AS min_s,
    summed.longest / summed.per_s AS max_s,
    rounded(summed.shape[3]) AS skewness,
    rounded(summed.shape[4]) AS kurtosis,
    summed.part,
    summed.metric,
    CASE WHEN summed.per_s IS NULL THEN summed.inclusive END AS inclusive_count,
    CASE WHEN summed.per_s IS NULL THEN summed.exclusive END AS exclusive_count
FROM summed
INNER JOIN function_names(:run_id) AS named ON summed.function_id = named.id
WHERE summed.calls > 0
ORDER BY length(summed.part) ASC, summed.part ASC, summed.exclusive DESC, named.value ASC;
