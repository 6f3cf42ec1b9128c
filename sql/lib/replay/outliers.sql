-- ---
-- needs:
--   - entities/task_file
--   - entities/task_role
--   - lib/util/runs
--   - lib/util/thresholds
--   - lib/util/time
-- guarded: [slow_places, outliers]
-- ---

-- Attempts that took longer than their like, and why.

-- Each attempt that can be held against others of its category. Where all workers are on one host,
-- its place is its worker, and otherwise its host.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   task_id: The task.
--   try: The number of the attempt, from 1.
--   category: Its task's category, or an empty text.
--   place: The name of its host or worker.
--   execution_s: How long it ran, which is above 0.
CREATE FUNCTION timed_attempts(of_run integer)
RETURNS TABLE (task_id integer, try integer, category text, place text, execution_s float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        task_id,
        try,
        coalesce(category, ''),
        CASE
            WHEN (SELECT count(DISTINCT host) > 1 FROM worker WHERE run_id = of_run) THEN host
            ELSE worker.name
        END,
        execution_s
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    LEFT JOIN worker USING (run_id, worker_id)
    WHERE run_id = of_run AND outcome = 'succeeded' AND is_users_task(role) AND execution_s > 0;
END;

-- The hosts on which tasks took clearly longer than tasks of the same categories took elsewhere.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   place: The name of the host, or of the worker if all are on one host.
--   attempts: The attempts that this goes by.
--   slowness: The geometric mean of their times, over that in the other places.
CREATE FUNCTION slow_places(of_run integer)
RETURNS TABLE (place text, attempts bigint, slowness float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH by_place AS (
        SELECT
            place,
            category,
            count(*)::float8 AS here,
            sum(ln(execution_s)) AS log_sum,
            max(ln(execution_s)) AS log_longest,
            var_pop(ln(execution_s)) AS log_variance
        FROM timed_attempts(of_run)
        WHERE (SELECT workers > 1 FROM run_summary WHERE run_id = of_run)
        GROUP BY place, category
    ),

    with_others AS (
        SELECT
            *,
            sum(here) OVER of_category - here AS elsewhere,
            sum(log_sum) OVER of_category - log_sum AS log_sum_elsewhere,
            sum(log_variance * here) OVER of_category
            / greatest(1, sum(here - 1) OVER of_category) AS variance_within
        FROM by_place
        WINDOW of_category AS (PARTITION BY category)
    ),

    paced AS (
        SELECT
            place,
            sum(here) AS attempts,
            sum(log_sum - here * log_sum_elsewhere / elsewhere) / sum(here) AS log_slowness,
            max(log_longest - log_sum_elsewhere / elsewhere) / sum(here) AS owed_to_one,
            sqrt(sum(variance_within * (here + here ^ 2 / elsewhere))) / sum(here) AS standard_error
        FROM with_others
        WHERE elsewhere > 0 AND place IS NOT NULL
        GROUP BY place
    )

    SELECT
        place,
        attempts::bigint,
        rounded(exp(log_slowness))
    FROM paced
    WHERE
        attempts >= 3 AND log_slowness >= ln(threshold('slow_host_ratio'))
        AND log_slowness >= threshold('slow_host_errors') * standard_error
        -- One straggler does not make its host slow.
        AND owed_to_one < log_slowness / 2;
END;

-- The same as an object, so that it is worked out once and handed on.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION slowness_by_place(of_run integer) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN (SELECT coalesce(jsonb_object_agg(place, slowness), '{}') FROM slow_places(of_run));

-- How much the tasks of some categories read, as a multiple of what is usual in their category.
--
-- Arguments:
--   of_run: The run's id.
--   categories: The categories.
--
-- Columns:
--   task_id: The task.
--   unit: `bytes` or `records`, whichever gives the larger multiple.
--   ratio: The multiple of the median, or of the mean where most tasks read nothing.
CREATE FUNCTION input_ratios(of_run integer, categories text[])
RETURNS TABLE (task_id integer, unit text, ratio float8)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH member AS MATERIALIZED (
        SELECT
            task_id,
            coalesce(category, '') AS category,
            usage
        FROM attempt
        INNER JOIN task USING (run_id, task_id)
        WHERE
            run_id = of_run AND outcome = 'succeeded' AND categories != '{}'
            AND coalesce(category, '') IN (SELECT unnest(categories))
    ),

    amount AS MATERIALIZED (
        SELECT
            task_id,
            category,
            CASE WHEN key LIKE '%records' THEN 'records' ELSE 'bytes' END AS unit,
            sum((usage -> key)::float8) AS size
        FROM member
        CROSS JOIN unnest(
            '{input_bytes, shuffle_local_bytes, shuffle_remote_bytes}'::text[]
            || '{input_records, shuffle_read_records}'::text[]
        ) AS key
        WHERE usage ? key
        GROUP BY task_id, category, unit
        UNION ALL
        SELECT
            task_id,
            category,
            'bytes',
            sum(size_bytes)::float8
        FROM task_file
        INNER JOIN member USING (task_id)
        INNER JOIN file USING (run_id, file_id)
        WHERE run_id = of_run AND NOT is_output AND categories != '{}'
        GROUP BY task_id, category
    ),

    usual AS (
        SELECT
            category,
            unit,
            coalesce(
                nullif(percentile_cont(0.5) WITHIN GROUP (ORDER BY size), 0), nullif(avg(size), 0)
            ) AS size
        FROM amount
        GROUP BY category, unit
    )

    SELECT DISTINCT ON (task_id)
        task_id,
        unit,
        amount.size / usual.size
    FROM amount
    INNER JOIN usual USING (category, unit)
    ORDER BY task_id ASC, amount.size / usual.size DESC NULLS LAST;
END;

-- The attempts that took far longer than their category's median, even allowing for a slow host.
-- One that also read far more is skew. Any other is a straggler, if such attempts are rare.
--
-- Arguments:
--   of_run: The run's id.
--   known_slowness: slowness_by_place(), if that is at hand.
--
-- Columns:
--   task_id: The task.
--   try: The number of the attempt, from 1.
--   finding: `stage_skew` or `stragglers`.
--   category: Its task's category, or an empty text.
--   peers: The attempts of that category.
--   execution_s: How long it ran.
--   median_s: The median of its category.
--   excess_s: Its time beyond the median, at the pace of a usual host.
--   unit: What `ratio` is of: `bytes` or `records`.
--   ratio: How much it read, as a multiple of what is usual. Null if that is not logged.
CREATE FUNCTION outliers(of_run integer, known_slowness jsonb DEFAULT NULL)
RETURNS TABLE (
    task_id integer, try integer, finding text, category text, peers bigint, execution_s float8,
    median_s float8, excess_s float8, unit text, ratio float8
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH paced AS MATERIALIZED (
        SELECT
            task_id,
            try,
            category,
            execution_s,
            execution_s / coalesce(slowness::float8, 1) AS work_s
        FROM timed_attempts(of_run)
        LEFT JOIN jsonb_each(coalesce(known_slowness, slowness_by_place(of_run)))
            AS slow (place, slowness) USING (place)
    ),

    spread AS MATERIALIZED (
        SELECT
            category,
            peers,
            quartiles[2] AS median_s,
            quartiles[3] * (quartiles[3] / quartiles[1]) ^ threshold('outlier_fence') AS fence_s
        FROM (
            SELECT
                category,
                count(*) AS peers,
                percentile_cont('{0.25,0.5,0.75}'::float8[]) WITHIN GROUP (ORDER BY work_s)
                AS quartiles
            FROM paced
            GROUP BY category
            HAVING count(*) >= 3
        ) AS measured
    ),

    -- In a large category, only the tasks above twice the median are ranked.
    ranked AS (
        SELECT
            *,
            lead(work_s) OVER (PARTITION BY category ORDER BY work_s DESC) AS next_s
        FROM paced
        INNER JOIN spread USING (category)
        WHERE
            work_s > threshold('outlier_ratio') * median_s
            OR peers < threshold('least_tasks_for_quartiles')
    ),

    slow AS MATERIALIZED (
        SELECT
            *,
            CASE
                WHEN peers >= threshold('least_tasks_for_quartiles') THEN work_s > fence_s
                ELSE work_s >= threshold('outlier_lead') * next_s
            END AS stands_out
        FROM ranked
        WHERE
            work_s > threshold('outlier_ratio') * median_s
            -- A thousand that are shorter than this would be needed to matter.
            AND work_s - median_s > (SELECT makespan_of(of_run)) / 1000
    ),

    judged AS (
        SELECT
            slow.*,
            unit,
            ratio,
            CASE
                WHEN ratio > threshold('outlier_ratio') THEN 'stage_skew'
                WHEN
                    stands_out
                    AND count(*) FILTER (WHERE stands_out) OVER (PARTITION BY category)
                    <= ceil(peers * threshold('most_stragglers_share'))
                    THEN 'stragglers'
            END AS finding
        FROM slow
        LEFT JOIN input_ratios(of_run, array(SELECT DISTINCT category FROM slow)) USING (task_id)
    )

    SELECT
        task_id,
        try,
        finding,
        category,
        peers,
        execution_s,
        median_s,
        work_s - median_s,
        unit,
        ratio
    FROM judged
    WHERE finding IS NOT NULL;
END;
