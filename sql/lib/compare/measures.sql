-- ---
-- needs:
--   - entities/activity
--   - entities/lane
--   - entities/task_role
--   - lib/actors/firings
--   - lib/calls/calls
--   - lib/calls/totals
--   - lib/participation/busy_time
--   - lib/path/critical_phases
--   - lib/replay/cores
--   - lib/util/moments
--   - lib/util/runs
--   - lib/util/time
-- public: [run_measures, makespan_parts]
-- guarded: [run_measures, makespan_parts]
-- ---

-- A run as figures that can be set beside those of another.

-- A run as distributions that can be set beside those of another run.
--
-- Example: SELECT name, total / count AS mean_s FROM run_measures(1) WHERE kind = 'category'
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   kind: `category`, `stage`, `actor`, `activity`, `function` (by exclusive time) or `counter`.
--   name: The name of the category, stage or the like.
--   count: How many values it has.
--   total: Their sum, in seconds unless it is a counter.
--   deviation: Their standard deviation.
--   median: Their median.
--   p95: Their 95th percentile.
--   lanes: The number of cores or threads that the total was spread over.
CREATE FUNCTION run_measures(of_run integer)
RETURNS TABLE (
    kind text, name text, count bigint, total float8, deviation float8, median float8,
    p95 float8, lanes float8
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH timed AS (
        SELECT
            CASE WHEN stage_id IS NULL THEN 'category' ELSE 'stage' END AS kind,
            coalesce(category, '(none)') AS name,
            coalesce((usage -> 'busy_s')::float8, execution_s) AS seconds
        FROM attempt INNER JOIN task USING (run_id, task_id)
        WHERE run_id = of_run AND outcome = 'succeeded' AND is_users_task(role)
        UNION ALL
        SELECT
            'actor',
            name,
            seconds(coalesce(token_duration_ns, end_ns - start_ns))
        FROM firings(of_run) INNER JOIN worker ON run_id = of_run AND actor_id = worker_id
        WHERE (SELECT has_entity(of_run, 'firing'))
        UNION ALL
        SELECT
            'activity',
            concat_ws(' of operator ', name, operator),
            duration_s
        FROM activity
        WHERE run_id = of_run AND (
            SELECT NOT entities && '{attempt,firing,function_total}'
            FROM run_summary WHERE run_id = of_run
        )
    ),

    width AS MATERIALIZED (
        SELECT CASE WHEN attempts > 0 THEN usual_cores(of_run) ELSE greatest(1, workers) END
            AS lanes
        FROM run_summary WHERE run_id = of_run
    )

    SELECT
        kind,
        name,
        count(*),
        elapsed(0, sum(seconds)),
        rounded(stddev_samp(seconds)),
        rounded(percentile_cont(0.5) WITHIN GROUP (ORDER BY seconds)),
        rounded(percentile_cont(0.95) WITHIN GROUP (ORDER BY seconds)),
        least(count(*), (SELECT lanes FROM width))
    FROM timed
    WHERE seconds IS NOT NULL
    GROUP BY kind, name
    UNION ALL
    SELECT
        'function',
        named.value,
        sum(calls)::bigint,
        sum(exclusive) / 1e9,
        (pooled(calls, sum, m2, m3, m4))[2] / 1e9,
        NULL,
        NULL,
        (SELECT lanes FROM width)
    FROM function_totals(of_run)
    INNER JOIN function_names(of_run) AS named ON function_id = named.id
    WHERE
        (SELECT has_entity(of_run, 'function_total')) AND is_time AND calls > 0
        AND metric = (SELECT default_metric(of_run))
    GROUP BY named.value
    UNION ALL
    SELECT
        'counter',
        ident.value,
        CASE ident.name WHEN 'running_total' THEN count(*) ELSE sum(samples)::bigint END,
        CASE ident.name WHEN 'running_total' THEN sum(last) ELSE sum(sum) END,
        CASE ident.name
            WHEN 'running_total' THEN stddev_samp(last) ELSE (pooled(samples, sum, m2, m3, m4))[2]
        END,
        NULL,
        NULL,
        NULL
    FROM counter_totals(of_run) INNER JOIN ident ON run_id = of_run AND counter_id = ident.id
    WHERE (SELECT has_entity(of_run, 'counter')) AND samples > 0
    GROUP BY ident.name, ident.value;
END;

-- A run's makespan by phase and category: along its critical path, or if it has no attempts, as the
-- mean over its workers.
--
-- Example: SELECT phase, sum(duration_s) FROM makespan_parts(1) GROUP BY phase
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   phase: A phase of the critical path, or `executing`, `idle` or `not timed`.
--   category: The category, function or activity.
--   duration_s: Its part of the makespan.
CREATE FUNCTION makespan_parts(of_run integer)
RETURNS TABLE (phase text, category text, duration_s float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH path AS MATERIALIZED (
        SELECT
            phase,
            category,
            elapsed(0, sum(duration_s)) AS duration_s
        FROM critical_phases(of_run) AS path
        LEFT JOIN task ON run_id = of_run AND path.task_id = task.task_id
        GROUP BY phase, category
    ),

    measured AS MATERIALIZED (
        SELECT
            name,
            total / lanes AS duration_s
        FROM run_measures(of_run)
        WHERE kind = 'function' AND NOT EXISTS (SELECT FROM path)
        UNION ALL
        SELECT
            CASE
                WHEN (SELECT has_entity(of_run, 'firing')) THEN worker
                ELSE concat_ws(' of operator ', activity, operator)
            END,
            sum(busy_s) / (SELECT count(*) FROM lane WHERE run_id = of_run)
        FROM busy_time(of_run)
        WHERE
            (SELECT NOT has_entity(of_run, 'attempt') AND NOT has_entity(of_run, 'function_total'))
        GROUP BY 1 -- noqa: L054
    )

    SELECT * FROM path
    UNION ALL
    SELECT
        'executing',
        name,
        elapsed(0, duration_s)
    FROM measured
    UNION ALL
    SELECT
        CASE WHEN has_entity(of_run, 'attempt') THEN 'not timed' ELSE 'idle' END,
        NULL,
        elapsed(coalesce(sum(elapsed(0, duration_s)), 0), makespan_of(of_run))
    FROM measured
    HAVING NOT EXISTS (SELECT FROM path) AND makespan_of(of_run) IS NOT NULL;
END;
