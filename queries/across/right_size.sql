-- ---
-- title: What to ask for next time
-- description: >
--   One row per category, with what its tasks asked for, what they were measured to use, and a
--   request that should hold the next. The one that would save the most memory comes first. Failed
--   runs count here, since a request that is too small makes them fail.
-- caption: Requests that would hold what tasks were measured to use, with room to spare.
-- params:
--   runs: {type: runs, default: null, description: "By default, all."}
--   since:
--     type: text
--     default: null
--     description: Only runs that started since this, such as 2026-03-01 or 7 days.
--   last: {type: integer, default: null, description: Only so many of the latest runs.}
-- columns:
--   category: {description: The group of like tasks.}
--   attempts: {description: Those that were sent to a worker.}
--   requested_memory_bytes: {unit: bytes, description: "What first tries asked for, at the most."}
--   peak_memory_bytes: {unit: bytes, description: The most that any was measured to use.}
--   suggested_memory_bytes: {unit: bytes, description: Null where the measures cannot support one.}
--   requested_cores: {description: As for memory.}
--   used_cores: {description: "The most CPU time over running time, of any."}
--   suggested_cores: {description: Never more than was asked for.}
--   setting: {description: "The suggestion, in the engine's own words."}
--   note: {description: "Why there is no suggestion, or what it allows for."}
--   saved_core_hours: {description: What these attempts would not have held.}
--   saved_gb_hours: {description: "The same for memory, in 10^9 bytes. Below 0 if it needs more."}
--   makespan_s: {unit: seconds, description: Of the latest run of its system.}
--   estimate_s: {unit: seconds, description: "That run with the suggestions, by a replay."}
--   system: {description: The engine.}
-- chart: {type: table}
-- ---
WITH chosen AS MATERIALIZED (
    SELECT
        run_id,
        run.system,
        run.makespan_s,
        run.info ? 'executor' AS has_executor,
        row_number() OVER (
            PARTITION BY run.system ORDER BY run.started_at DESC NULLS LAST, run_id DESC
        ) = 1 AS is_latest,
        -- A task that is shorter than the time between two samples may show far too little.
        coalesce((run.info ->> 'sampled_every_s')::float8, CASE run.system
            WHEN 'slurm' THEN 30
            WHEN 'taskvine' THEN 5
            WHEN 'workqueue' THEN 5
            WHEN 'parsl' THEN 5
            WHEN 'nextflow' THEN 2
            WHEN 'snakemake' THEN 1
            ELSE 0
            END) AS sampled_s
    FROM chosen_runs(:'runs', :'since', :last, TRUE)
    INNER JOIN run USING (run_id)
),

tried AS MATERIALIZED (
    SELECT
        sized.*,
        chosen.system,
        chosen.sampled_s,
        chosen.has_executor,
        sized.outcome = 'succeeded' AND sized.execution_s >= chosen.sampled_s AS is_telling,
        max(sized.used_memory_bytes) FILTER (
            WHERE sized.outcome = 'succeeded' AND sized.execution_s >= chosen.sampled_s
        ) OVER (PARTITION BY sized.run_id, sized.task_id) AS task_peak_bytes
    FROM sized_attempts(array(SELECT run_id FROM chosen)) AS sized
    INNER JOIN chosen USING (run_id)
),

measured AS (
    SELECT
        system,
        category,
        count(*) AS attempts,
        max(sampled_s) AS sampled_s,
        bool_or(has_executor) AS has_executor,
        count(*) FILTER (WHERE outcome = 'succeeded') AS succeeded,
        count(coalesce(used_memory_bytes, used_cores)) AS with_measure,
        count(used_memory_bytes) FILTER (WHERE is_telling) AS with_memory,
        count(used_cores) FILTER (WHERE is_telling) AS with_cores,
        count(limit_bytes) AS killed,
        -- If it never got through, it needs more than its limit, and nobody knows how much.
        max(limit_bytes * CASE WHEN task_peak_bytes IS NULL THEN 2 ELSE 1.25 END) AS least_bytes,
        max(requested_memory_bytes) FILTER (WHERE try = 1) AS requested_memory_bytes,
        max(requested_cores) FILTER (WHERE try = 1) AS requested_cores,
        max(used_memory_bytes) AS peak_memory_bytes,
        avg(ln(used_memory_bytes::float8)) FILTER (WHERE is_telling) AS mean_log,
        stddev_samp(ln(used_memory_bytes::float8)) FILTER (WHERE is_telling) AS deviation_log,
        max(used_cores) FILTER (WHERE is_telling) AS used_cores
    FROM tried
    GROUP BY system, category
),

largest AS (
    SELECT
        chosen.system,
        max(worker.memory_bytes) AS worker_bytes
    FROM worker INNER JOIN chosen USING (run_id)
    WHERE worker.join_s IS NOT NULL
    GROUP BY chosen.system
),

bounded AS (
    SELECT
        measured.*,
        -- Most of the tasks must have been measured well, or the rest may be the large ones.
        CASE WHEN 2 * measured.with_memory >= measured.succeeded THEN safe_memory_bytes(
                measured.with_memory, measured.peak_memory_bytes,
                measured.mean_log, measured.deviation_log
            ) END AS safe_bytes,
        -- A request that fits on no worker would never run.
        CASE WHEN largest.worker_bytes > greatest(measured.peak_memory_bytes, measured.least_bytes)
            THEN largest.worker_bytes
        END AS most_bytes
    FROM measured
    LEFT JOIN largest USING (system)
),

suggested AS MATERIALIZED (
    SELECT
        *,
        CASE
            WHEN killed > 0 AND least_bytes > 0
                THEN least(most_bytes, round_request(
                    greatest(least_bytes, safe_bytes, 1.25 * peak_memory_bytes)
                ))
            WHEN killed > 0 OR safe_bytes IS NULL THEN NULL
            -- A request that has held all its tasks with room to spare is not raised for a guess.
            WHEN requested_memory_bytes >= 1.25 * peak_memory_bytes
                THEN least(requested_memory_bytes, round_request(safe_bytes))
            ELSE least(most_bytes, round_request(safe_bytes))
        END AS memory_bytes,
        -- Measured use is never exact, so a tenth of a core is let pass.
        CASE WHEN with_cores >= 3 AND 2 * with_cores >= succeeded
            THEN least(requested_cores, greatest(1, ceil(used_cores - 0.1)))
        END AS cores
    FROM bounded
),

saved AS (
    SELECT
        system,
        category,
        sum((tried.requested_cores - suggested.cores) * tried.held_s) / 3600 AS core_hours,
        sum((tried.requested_memory_bytes - suggested.memory_bytes) * tried.held_s) / 3600e9
        AS gb_hours
    FROM tried
    INNER JOIN suggested USING (system, category)
    GROUP BY system, category
),

replayed AS MATERIALIZED (
    SELECT
        system,
        chosen.makespan_s,
        CASE WHEN changed.is_any
            THEN makespan_with_requests(
                chosen.run_id, changed.categories, changed.cores, changed.memory
            )
        END AS estimate_s
    FROM chosen
    INNER JOIN (
        SELECT
            system,
            count(coalesce(cores, memory_bytes)) > 0 AS is_any,
            array_agg(category) AS categories,
            array_agg(cores) AS cores,
            array_agg(memory_bytes) AS memory
        FROM suggested
        GROUP BY system
    ) AS changed USING (system)
    WHERE chosen.is_latest
),

worded AS (
    SELECT
        suggested.*,
        saved.core_hours,
        saved.gb_hours,
        replayed.makespan_s,
        replayed.estimate_s,
        ceil(suggested.memory_bytes / 2 ^ 20)::bigint AS mebibytes,
        ceil(suggested.cores)::integer AS whole_cores
    FROM suggested
    INNER JOIN saved USING (system, category)
    INNER JOIN replayed USING (system)
)

SELECT
    category,
    attempts,
    requested_memory_bytes,
    peak_memory_bytes,
    memory_bytes AS suggested_memory_bytes,
    requested_cores,
    rounded(used_cores) AS used_cores,
    cores AS suggested_cores,
    CASE
        WHEN coalesce(mebibytes, whole_cores) IS NULL THEN NULL
        WHEN system = 'nextflow' THEN format(
            'process { withName: %s { %s } }',
            single_quoted(regexp_replace(category, '([^[:alnum:]_: ])', '\\\1', 'g'), FALSE),
            concat_ws('; ', 'memory = ' || mebibytes || '.MB', 'cpus = ' || whole_cores)
        )
        WHEN system = 'snakemake' THEN concat_ws(
            ' ',
            '--set-resources '
            || single_quoted(category || ':mem_mb=' || ceil(memory_bytes / 1e6), TRUE),
            '--set-threads ' || single_quoted(category || '=' || whole_cores, TRUE)
        )
        WHEN system = 'slurm' THEN concat_ws(
            ' ', '#SBATCH', '--mem=' || mebibytes || 'M',
            -- How a job's cores are shared among its tasks is not known, so they stay if they can.
            CASE WHEN cores < requested_cores THEN '--cpus-per-task=' || whole_cores END
        )
        WHEN system IN ('htcondor', 'dagman', 'pegasus') THEN concat_ws(
            E'\n', 'request_memory = ' || mebibytes || 'M', 'request_cpus = ' || whole_cores
        )
        WHEN system = 'taskvine' THEN concat_ws(
            '; ', 'task.set_memory(' || mebibytes || ')', 'task.set_cores(' || whole_cores || ')'
        )
        WHEN system = 'workqueue' THEN concat_ws(
            '; ', 'task.specify_memory(' || mebibytes || ')',
            'task.specify_cores(' || whole_cores || ')'
        )
        -- Only its executors for TaskVine and Work Queue take requests.
        WHEN system = 'parsl' AND has_executor THEN format(
            'parsl_resource_specification={%s}',
            concat_ws(', ', '"memory": ' || mebibytes, '"cores": ' || whole_cores)
        )
    END AS setting,
    CASE
        WHEN killed > 0 THEN sentence(
            count_text(killed, 'attempt was', 'attempts were'),
            ' stopped at a limit, and so needed more than was measured'
        )
        WHEN memory_bytes IS NOT NULL THEN NULL
        WHEN with_measure = 0 THEN 'Nothing was measured. ' || CASE system
            WHEN 'taskvine' THEN 'Call enable_monitoring() on the manager.'
            WHEN 'workqueue' THEN 'Call enable_monitoring() on the queue.'
            WHEN 'parsl' THEN 'Give the configuration a MonitoringHub.'
            WHEN 'snakemake' THEN 'Give the rule a benchmark file.'
            WHEN 'nextflow' THEN 'Add peak_rss and %cpu to trace.fields.'
            WHEN 'slurm' THEN 'Ask sacct for MaxRSS, NTasks and TotalCPU, without -X.'
            WHEN 'pegasus' THEN 'Keep the kickstart records beside the logs.'
            WHEN 'dagman' THEN 'Keep the job event log, which has each job''s use.'
            ELSE 'These logs do not say what tasks used.'
            END
        WHEN with_measure > with_memory AND 2 * with_memory < succeeded AND sampled_s > 0
            THEN 'Most tasks ended before their memory was sampled, which is every '
            || time_text(sampled_s) || '.'
        ELSE sentence(
            'memory was measured for only ' || count_text(with_memory, 'task'),
            ', which says little; choose more runs'
        )
    END AS note,
    rounded(core_hours) AS saved_core_hours,
    rounded(gb_hours) AS saved_gb_hours,
    makespan_s,
    estimate_s,
    system
FROM worded
ORDER BY gb_hours DESC NULLS LAST, system ASC, category ASC;
