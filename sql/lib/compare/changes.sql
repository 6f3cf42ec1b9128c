-- ---
-- needs:
--   - lib/compare/groups
--   - lib/compare/measures
--   - lib/compare/verdict
--   - lib/replay/resources
--   - lib/util/moments
--   - lib/util/time
--   - lib/util/words
-- ---

-- How each measure of run_measures() differs between two groups of runs.
--
-- Arguments:
--   a: The runs of side A, as the text of an array of ids.
--   b: The runs of side B, as the text of an array of ids.
--   since: If given, only runs that started after this date, or within this time, such as `7 days`.
--   latest: If given, only so many of the latest runs.
--
-- Columns:
--   kind: The kind of the measure.
--   name: The name of the measure.
--   verdict: What verdict() says of the change.
--   count_a: The values per run on side A.
--   count_b: The values per run on side B.
--   mean_a: Their mean on side A.
--   mean_b: Their mean on side B.
--   deviation_a: Their standard deviation on side A.
--   deviation_b: Their standard deviation on side B.
--   median_a: Their median on side A.
--   median_b: Their median on side B.
--   p95_a: Their 95th percentile on side A.
--   p95_b: Their 95th percentile on side B.
--   effect_s: The change in its total, spread over its lanes.
CREATE FUNCTION measure_changes(a text, b text, since text, latest bigint)
RETURNS TABLE (
    kind text, name text, verdict text, count_a float8, count_b float8, mean_a float8,
    mean_b float8, deviation_a float8, deviation_b float8, median_a float8, median_b float8,
    p95_a float8, p95_b float8, effect_s float8
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH used AS MATERIALIZED (
        SELECT
            side,
            run_id,
            count(*) OVER (PARTITION BY side) AS runs,
            count(*) OVER () AS all_runs
        FROM compared_runs(a, b, since, latest) WHERE is_used
    ),

    -- Within one run, tasks share that run's luck. So where there are repeats, runs are the sample.
    summed AS MATERIALIZED (
        SELECT
            side,
            kind,
            name,
            sum(count)::float8 / runs AS count,
            sum(total) / sum(count) AS mean,
            (pooled(count, total, CASE WHEN count > 1 THEN deviation ^ 2 * (count - 1) ELSE 0 END,
                0, 0))[2] AS deviation,
            avg(median) AS median,
            avg(p95) AS p95,
            sum(total / lanes) / runs AS share_s,
            CASE all_runs WHEN 2 THEN sum(count) ELSE count(*) END AS sample,
            CASE all_runs WHEN 2 THEN min(deviation) ELSE stddev_samp(total / count) END AS spread
        FROM used CROSS JOIN run_measures(run_id)
        GROUP BY side, kind, name, runs, all_runs
    )

    SELECT
        kind,
        name,
        verdict(x.sample, x.mean, x.spread, y.sample, y.mean, y.spread),
        coalesce(x.count, 0),
        coalesce(y.count, 0),
        rounded(x.mean),
        rounded(y.mean),
        rounded(x.deviation),
        rounded(y.deviation),
        rounded(x.median),
        rounded(y.median),
        rounded(x.p95),
        rounded(y.p95),
        CASE WHEN kind != 'counter' THEN elapsed(0, coalesce(
            (y.count * y.mean - x.count * x.mean) * y.share_s / nullif(y.count * y.mean, 0),
            coalesce(y.share_s, 0) - coalesce(x.share_s, 0)
            )) END
    FROM (SELECT * FROM summed WHERE side = 'a') AS x
    FULL JOIN (SELECT * FROM summed WHERE side = 'b') AS y USING (kind, name);
END;

-- How each part of makespan_parts() differs between two groups of runs.
--
-- Arguments:
--   a: The runs of side A, as the text of an array of ids.
--   b: The runs of side B, as the text of an array of ids.
--   since: If given, only runs that started after this date, or within this time, such as `7 days`.
--   latest: If given, only so many of the latest runs.
--   by_category: Whether to keep categories apart.
--
-- Columns:
--   phase: The phase.
--   category: The category, or null.
--   a_s: Its mean time on side A.
--   b_s: Its mean time on side B.
--   change_s: B less A.
--   verdict: What verdict() says of the change.
CREATE FUNCTION makespan_changes(
    a text, b text, since text, latest bigint, by_category boolean
)
RETURNS TABLE (phase text, category text, a_s float8, b_s float8, change_s float8, verdict text)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH used AS MATERIALIZED (
        SELECT
            side,
            run_id
        FROM compared_runs(a, b, since, latest) WHERE is_used
    ),

    part AS MATERIALIZED (
        SELECT
            run_id,
            phase,
            CASE WHEN by_category THEN coalesce(category, '') ELSE '' END AS category,
            sum(duration_s) AS seconds
        FROM (SELECT DISTINCT run_id FROM used) AS each CROSS JOIN makespan_parts(run_id)
        GROUP BY 1, 2, 3 -- noqa: L054
    ),

    summed AS MATERIALIZED (
        SELECT
            side,
            phase,
            category,
            count(*) AS runs,
            avg(coalesce(seconds, 0)) AS mean,
            stddev_samp(coalesce(seconds, 0)) AS spread
        FROM used
        CROSS JOIN (SELECT DISTINCT
            phase,
            category
            FROM part) AS known
        LEFT JOIN part USING (run_id, phase, category)
        GROUP BY side, phase, category
    )

    SELECT
        phase,
        nullif(category, ''),
        elapsed(0, x.mean),
        elapsed(0, y.mean),
        elapsed(x.mean, y.mean),
        verdict(x.runs, nullif(x.mean, 0), x.spread, y.runs, nullif(y.mean, 0), y.spread)
    FROM summed AS x INNER JOIN summed AS y USING (phase, category)
    WHERE x.side = 'a' AND y.side = 'b' AND (x.mean != 0 OR y.mean != 0);
END;

-- Values for a sentence. A single one is given whole, since two sides may differ anywhere in it.
--
-- Arguments:
--   list: The values.
CREATE FUNCTION values_text(list text[]) RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN CASE cardinality(list) WHEN 1 THEN list[1] ELSE names_text(list) END;

-- The tags, settings, versions, workers, requests and grants in which two groups of runs differ.
--
-- Arguments:
--   a: The runs of side A, as the text of an array of ids.
--   b: The runs of side B, as the text of an array of ids.
--   since: If given, only runs that started after this date, or within this time, such as `7 days`.
--   latest: If given, only so many of the latest runs.
--
-- Columns:
--   kind: `tag`, `setting`, `version`, `workers`, `hosts`, `request` or `grant`.
--   name: What differs.
--   value_a: Its values on side A.
--   value_b: Its values on side B.
CREATE FUNCTION setup_changes(a text, b text, since text, latest bigint)
RETURNS TABLE (kind text, name text, value_a text, value_b text)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH used AS MATERIALIZED (
        SELECT
            side,
            run.*
        FROM compared_runs(a, b, since, latest) INNER JOIN run USING (run_id)
        WHERE is_used
    ),

    staff AS MATERIALIZED (
        SELECT
            side,
            worker.*
        FROM used INNER JOIN worker USING (run_id)
    ),

    -- The usual request and grant of each category that both sides have.
    share AS MATERIALIZED (
        SELECT
            side,
            category,
            count(*) OVER (PARTITION BY category) AS sides,
            mode() WITHIN GROUP (ORDER BY coalesce(request, '{}')) AS request,
            mode() WITHIN GROUP (ORDER BY cores) AS cores,
            mode() WITHIN GROUP (ORDER BY memory_bytes) AS memory_bytes
        FROM used
        INNER JOIN attempt USING (run_id)
        INNER JOIN task USING (run_id, task_id)
        WHERE role = 'user'
        GROUP BY side, category
    ),

    fact (side, kind, name, value) AS MATERIALIZED (
        SELECT
            side,
            'tag',
            key,
            value
        FROM used, jsonb_each_text(tags)
        UNION
        SELECT
            side,
            CASE WHEN key LIKE '%version' THEN 'version' ELSE 'setting' END,
            key,
            value
        FROM used, jsonb_each_text(info || jsonb_build_object('system', system))
        WHERE key !~ '(_id|uuid)$' -- those differ between any two runs
        UNION
        SELECT
            side,
            'version',
            'workers'' version',
            attrs ->> 'version'
        FROM staff
        UNION
        SELECT
            side,
            'workers',
            'workers',
            count(*)::text
        FROM staff GROUP BY side, run_id
        UNION
        SELECT
            side,
            'workers',
            'cores',
            sum(cores)::text
        FROM staff GROUP BY side, run_id
        UNION
        SELECT
            side,
            'workers',
            'memory of a worker',
            size_text(memory_bytes)
        FROM staff
        UNION
        SELECT
            side,
            'workers',
            'GPUs of a worker',
            nullif(attrs ->> 'gpus', '0')
        FROM staff
        UNION
        SELECT
            side,
            'request',
            'request of ' || coalesce(short_text(category), 'the tasks'),
            resources_text(request)
        FROM share WHERE sides = 2
        UNION
        SELECT
            side,
            'grant',
            'grant to ' || coalesce(short_text(category), 'the tasks'),
            resources_text(jsonb_build_object('cores', cores, 'memory_bytes', memory_bytes))
        FROM share WHERE sides = 2
        UNION
        SELECT
            side,
            'hosts',
            'hosts',
            host
        FROM staff
    ),

    placed AS (
        SELECT
            kind,
            name,
            value,
            bool_or(side = 'a') AS in_a,
            bool_or(side = 'b') AS in_b
        FROM fact
        WHERE value IS NOT NULL
        GROUP BY kind, name, value
    )

    SELECT
        kind,
        name,
        values_text(array_agg(value) FILTER (WHERE in_a AND (kind != 'hosts' OR NOT in_b))),
        values_text(array_agg(value) FILTER (WHERE in_b AND (kind != 'hosts' OR NOT in_a)))
    FROM placed
    GROUP BY kind, name
    HAVING bool_or(in_a != in_b);
END;
