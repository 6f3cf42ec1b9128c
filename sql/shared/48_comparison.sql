-- Groups of runs, and what differs between two of them. docs/compare.md describes the tests.

CREATE OR REPLACE FUNCTION is_sound(state text, outcome text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN state = 'complete' AND outcome IS DISTINCT FROM 'failed';
COMMENT ON FUNCTION is_sound IS 'Whether a run finished and did not fail.';

CREATE OR REPLACE FUNCTION narrowed_runs(ids integer[], since text, latest bigint)
RETURNS integer[]
LANGUAGE sql STABLE
AS $$
    SELECT ARRAY(
        SELECT run_id FROM run
        WHERE
            (ids IS NULL OR run_id IN (SELECT unnest(ids)))
            AND (coalesce(since, '') = '' OR coalesce(started_at, loaded_at) >= (SELECT CASE
                WHEN since ~ '^ *[0-9.]+ *[a-zA-Z]+ *$' THEN now() - since::interval
                ELSE nullif(since, '')::timestamptz
            END))
        ORDER BY started_at DESC NULLS LAST, run_id DESC
        LIMIT latest
    )
$$;
COMMENT ON FUNCTION narrowed_runs IS
'Of some runs, or of all for null, the `latest` ones that started `since` a date or a time ago, '
'newest first.';

CREATE OR REPLACE FUNCTION left_out_text(ids integer[]) RETURNS text
LANGUAGE sql STABLE
RETURN (
    SELECT
        count_text(count(*), 'run') || ' that failed or did not finish '
        || CASE count(*) WHEN 1 THEN 'is' ELSE 'are' END || ' left out: '
        || names_text(array_agg(name))
    FROM run
    WHERE run_id = ANY(ids)
);
COMMENT ON FUNCTION left_out_text IS 'Internal to chosen_runs.';

CREATE OR REPLACE FUNCTION chosen_runs(ids text, since text, latest bigint, with_failed boolean)
RETURNS TABLE (run_id integer)
LANGUAGE plpgsql STABLE ROWS 10000
AS $$
DECLARE
    chosen CONSTANT integer[] := narrowed_runs(nullif(ids, '')::integer[], since, latest);
    left_out CONSTANT integer[] := ARRAY(
        SELECT run.run_id FROM run WHERE NOT (with_failed OR is_sound(state, outcome))
        INTERSECT
        SELECT unnest(chosen)
    );
BEGIN
    IF left_out <> '{}' THEN
        PERFORM tell(left_out_text(left_out));
    END IF;
    RETURN QUERY SELECT unnest(chosen) EXCEPT SELECT unnest(left_out);
END
$$;
COMMENT ON FUNCTION chosen_runs IS
'For a report across runs: `narrowed_runs` without those that failed or did not finish, which a '
'warning names.';

CREATE OR REPLACE FUNCTION compared_runs(a text, b text, since text, latest bigint)
RETURNS TABLE (side text, run_id integer, is_used boolean)
LANGUAGE plpgsql STABLE ROWS 10
AS $$
DECLARE
    later integer[] := b;
    earlier integer[] := a;
    ids integer[];
BEGIN
    IF cardinality(later) > 1 THEN
        later := narrowed_runs(later, since, latest);
    END IF;
    IF cardinality(earlier) > 1 THEN
        ids := ARRAY(SELECT unnest(earlier) EXCEPT SELECT unnest(later));
        earlier := narrowed_runs(ids, since, latest);
    END IF;
    FOREACH side IN ARRAY '{a,b}'::text[] LOOP
        ids := CASE side WHEN 'a' THEN earlier ELSE later END;
        IF coalesce(cardinality(ids), 0) = 0 THEN
            RAISE invalid_parameter_value USING
                MESSAGE = format('no run is left on side %s', upper(side)),
                HINT = 'a group is narrowed by since and last, and A by the runs that are in B';
        END IF;
        RETURN QUERY
        SELECT
            side, run.run_id, is_sound(state, outcome) = bool_or(is_sound(state, outcome)) OVER ()
        FROM run WHERE run.run_id = ANY(ids);
    END LOOP;
END
$$;
COMMENT ON FUNCTION compared_runs IS
'The runs on sides `a` and `b` of a comparison. One that failed or did not finish is used only '
'if its side has no other.';

CREATE OR REPLACE FUNCTION verdict(
    n_a float8, mean_a float8, deviation_a float8, n_b float8, mean_b float8, deviation_b float8
) RETURNS text
LANGUAGE sql IMMUTABLE
AS $$
    -- A side with one value is given the other's spread.
    WITH spread AS (
        SELECT
            coalesce(deviation_a, deviation_b) ^ 2 / n_a AS a,
            coalesce(deviation_b, deviation_a) ^ 2 / n_b AS b
    ),

    welch AS (
        SELECT sqrt(a + b) AS error, floor(1e-9 + CASE
            WHEN least(n_a, n_b) < 2 OR a + b = 0 THEN greatest(n_a, n_b, 2) - 1
            ELSE (a + b) ^ 2 / (a ^ 2 / (n_a - 1) + b ^ 2 / (n_b - 1))
        END) AS freedom
        FROM spread
    )

    SELECT CASE
        WHEN mean_a IS NULL THEN 'new'
        WHEN mean_b IS NULL THEN 'gone'
        WHEN abs(mean_b - mean_a) <= 0.02 * abs(mean_a) THEN 'same'
        WHEN error IS NULL THEN 'untested'
        -- Student's t at 99%, both tails. The formula is within 1% of it above 4 degrees.
        WHEN abs(mean_b - mean_a) <= error * CASE
            WHEN freedom <= 4 THEN (ARRAY[63.657, 9.925, 5.841, 4.604])[greatest(1, freedom)]
            ELSE 2.576 + 4.92 / (freedom - 1.62)
        END THEN 'noise'
        WHEN mean_b > mean_a THEN 'higher'
        ELSE 'lower'
    END
    FROM welch
$$;
COMMENT ON FUNCTION verdict IS
'How a mean changed: `new`, `gone`, `same` (within 2%), `higher` or `lower` (by Welch''s test at '
'99%), `noise`, or `untested` where no spread is known.';

CREATE OR REPLACE FUNCTION measure_changes(a text, b text, since text, latest bigint)
RETURNS TABLE (
    kind text, name text, verdict text, count_a float8, count_b float8, mean_a float8,
    mean_b float8, deviation_a float8, deviation_b float8, median_a float8, median_b float8,
    p95_a float8, p95_b float8, effect_s float8
)
LANGUAGE sql STABLE
AS $$
    WITH used AS MATERIALIZED (
        SELECT side, run_id, count(*) OVER (PARTITION BY side) AS runs, count(*) OVER () AS all_runs
        FROM compared_runs(a, b, since, latest) WHERE is_used
    ),

    -- Within one run, tasks share that run's luck. So where there are repeats, runs are the sample.
    summed AS MATERIALIZED (
        SELECT
            side, kind, name,
            sum(count)::float8 / runs AS count,
            sum(total) / sum(count) AS mean,
            (pooled(count, total, CASE WHEN count > 1 THEN deviation ^ 2 * (count - 1) ELSE 0 END,
                0, 0))[2] AS deviation,
            avg(median) AS median, avg(p95) AS p95, sum(total / lanes) / runs AS share_s,
            CASE all_runs WHEN 2 THEN sum(count) ELSE count(*) END AS sample,
            CASE all_runs WHEN 2 THEN min(deviation) ELSE stddev_samp(total / count) END AS spread
        FROM used CROSS JOIN run_measures(run_id)
        GROUP BY side, kind, name, runs, all_runs
    )

    SELECT
        kind, name, verdict(x.sample, x.mean, x.spread, y.sample, y.mean, y.spread),
        coalesce(x.count, 0), coalesce(y.count, 0), rounded(x.mean), rounded(y.mean),
        rounded(x.deviation), rounded(y.deviation), rounded(x.median), rounded(y.median),
        rounded(x.p95), rounded(y.p95),
        CASE WHEN kind <> 'counter' THEN elapsed(0, coalesce(
            (y.count * y.mean - x.count * x.mean) * y.share_s / nullif(y.count * y.mean, 0),
            coalesce(y.share_s, 0) - coalesce(x.share_s, 0)
        )) END
    FROM (SELECT * FROM summed WHERE side = 'a') AS x
    FULL JOIN (SELECT * FROM summed WHERE side = 'b') AS y USING (kind, name)
$$;
COMMENT ON FUNCTION measure_changes IS 'Internal to the reports compare and compare_measures.';

CREATE OR REPLACE FUNCTION makespan_changes(
    a text, b text, since text, latest bigint, by_category boolean
)
RETURNS TABLE (phase text, category text, a_s float8, b_s float8, change_s float8, verdict text)
LANGUAGE sql STABLE
AS $$
    WITH used AS MATERIALIZED (
        SELECT side, run_id FROM compared_runs(a, b, since, latest) WHERE is_used
    ),

    part AS MATERIALIZED (
        SELECT
            run_id, phase,
            CASE WHEN by_category THEN coalesce(category, '') ELSE '' END AS category,
            sum(duration_s) AS seconds
        FROM (SELECT DISTINCT run_id FROM used) AS each CROSS JOIN makespan_parts(run_id)
        GROUP BY 1, 2, 3
    ),

    summed AS MATERIALIZED (
        SELECT
            side, phase, category, count(*) AS runs, avg(coalesce(seconds, 0)) AS mean,
            stddev_samp(coalesce(seconds, 0)) AS spread
        FROM used
        CROSS JOIN (SELECT DISTINCT phase, category FROM part) AS known
        LEFT JOIN part USING (run_id, phase, category)
        GROUP BY side, phase, category
    )

    SELECT
        phase, nullif(category, ''),
        elapsed(0, x.mean), elapsed(0, y.mean), elapsed(x.mean, y.mean),
        verdict(x.runs, nullif(x.mean, 0), x.spread, y.runs, nullif(y.mean, 0), y.spread)
    FROM summed AS x INNER JOIN summed AS y USING (phase, category)
    WHERE x.side = 'a' AND y.side = 'b' AND (x.mean <> 0 OR y.mean <> 0)
$$;
COMMENT ON FUNCTION makespan_changes IS 'Internal to the reports compare and compare_makespan.';

CREATE OR REPLACE FUNCTION setup_changes(a text, b text, since text, latest bigint)
RETURNS TABLE (kind text, name text, value_a text, value_b text)
LANGUAGE sql STABLE
AS $$
    WITH used AS MATERIALIZED (
        SELECT side, run.* FROM compared_runs(a, b, since, latest) INNER JOIN run USING (run_id)
        WHERE is_used
    ),

    staff AS MATERIALIZED (
        SELECT side, worker.* FROM used INNER JOIN worker USING (run_id)
    ),

    fact (side, kind, name, value) AS MATERIALIZED (
        SELECT side, 'tag', key, value FROM used, jsonb_each_text(tags)
        UNION
        SELECT side, CASE WHEN key LIKE '%version' THEN 'version' ELSE 'setting' END, key, value
        FROM used, jsonb_each_text(info || jsonb_build_object('system', system))
        WHERE key !~ '(_id|uuid)$' -- those differ between any two runs
        UNION
        SELECT side, 'version', 'workers'' version', attrs ->> 'version' FROM staff
        UNION
        SELECT side, 'workers', 'workers', count(*)::text FROM staff GROUP BY side, run_id
        UNION
        SELECT side, 'workers', 'cores', sum(cores)::text FROM staff GROUP BY side, run_id
        UNION
        SELECT side, 'workers', 'memory of a worker', size_text(memory_bytes) FROM staff
        UNION
        SELECT side, 'hosts', 'hosts', host FROM staff
    ),

    placed AS (
        SELECT kind, name, value, bool_or(side = 'a') AS in_a, bool_or(side = 'b') AS in_b
        FROM fact
        WHERE value IS NOT NULL
        GROUP BY kind, name, value
    )

    SELECT
        kind, name,
        names_text(array_agg(value) FILTER (WHERE in_a AND (kind <> 'hosts' OR NOT in_b))),
        names_text(array_agg(value) FILTER (WHERE in_b AND (kind <> 'hosts' OR NOT in_a)))
    FROM placed
    GROUP BY kind, name
    HAVING bool_or(in_a <> in_b)
$$;
COMMENT ON FUNCTION setup_changes IS 'Internal to the reports compare and compare_setup.';
