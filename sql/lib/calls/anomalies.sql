-- ---
-- needs: [entities/thread, lib/calls/calls, lib/util/words]
-- public: [tail_cut_ns, judged_calls]
-- ---

-- Calls whose exclusive time stands out. docs/functions.md defines the three methods.

-- The time above which the method `tail` flags a call. Null if its function has too few.
CREATE FUNCTION tail_cut_ns(calls bigint, tail_ns double precision)
RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN calls >= 30 THEN greatest(2 * tail_ns, tail_ns + 20000) END;

-- Internal to judged_calls.
CREATE FUNCTION hbos_bin(x float8, start float8, width float8, most float8, bins float8)
RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN x >= most THEN bins - 1
    -- A bin includes its upper edge.
    ELSE greatest(
        0,
        floor((x - start) / width) - (x <= start + floor((x - start) / width) * width)::integer
    )
END;

-- Internal to judged_calls.
CREATE FUNCTION modelled_calls(of_run integer, of_function integer)
RETURNS TABLE (
    worker_id integer, ordinal bigint, function_id integer, call_index bigint, start_ns bigint,
    inclusive_ns bigint, exclusive_ns bigint, program text
)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        c.worker_id, ordinal, function_id, call_index, start_ns, inclusive_ns, exclusive_ns,
        coalesce(program, '')
    FROM calls(of_run, of_function) AS c
    INNER JOIN thread ON thread.run_id = of_run AND c.worker_id = thread.worker_id
    WHERE exclusive_ns IS NOT NULL;
END;

-- The calls that a method flags, with their scores, the usual exclusive time, and the model in
-- words.
CREATE FUNCTION judged_calls(
    of_run integer, method text DEFAULT 'tail', percentile double precision DEFAULT 97,
    of_function integer DEFAULT NULL
)
RETURNS TABLE (
    worker_id integer, ordinal bigint, function_id integer, call_index bigint, start_ns bigint,
    inclusive_ns bigint, exclusive_ns bigint, score double precision, usual_ns double precision,
    model text
)
LANGUAGE plpgsql STABLE
AS $$
#variable_conflict use_column
DECLARE
    is_reduced CONSTANT boolean :=
        EXISTS (SELECT FROM event WHERE run_id = of_run AND kind = 'span.model');
BEGIN
    IF NOT percentile BETWEEN 50 AND 100 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'percentile is from 50 to 100';
    ELSIF is_reduced AND (method <> 'tail' OR percentile <> 97) THEN
        RAISE invalid_parameter_value
        USING MESSAGE = 'that needs the calls that were dropped by --keep anomalies',
        HINT = 'use the default method and percentile, or load the trace again without --keep';
    END IF;

    IF method = 'tail' THEN
        RETURN QUERY
        WITH c AS MATERIALIZED (SELECT * FROM modelled_calls(of_run, of_function)),

        fitted AS (
            SELECT
                function_id, program, count(*) AS n,
                percentile_disc(ARRAY[0.5, percentile / 100]) WITHIN GROUP (ORDER BY exclusive_ns)
                ::float8[] AS at
            FROM c WHERE NOT is_reduced
            GROUP BY function_id, program
            UNION ALL
            SELECT data, coalesce(named.value, ''), seq,
                ARRAY[(attrs -> 'median')::float8, event.value]
            FROM event
            LEFT JOIN ident AS named ON named.run_id = of_run AND event.peer = named.id
            WHERE event.run_id = of_run AND kind = 'span.model'
        )

        SELECT
            worker_id, ordinal, function_id, call_index, start_ns, inclusive_ns, exclusive_ns,
            exclusive_ns / greatest(1, at[2]), at[1],
            format(
                'tail: %s%% of %s calls take at most %s; flagged above %s', percentile, n,
                time_text(at[2] / 1e9), time_text(tail_cut_ns(n, at[2]) / 1e9)
            )
        FROM c INNER JOIN fitted USING (function_id, program)
        WHERE exclusive_ns > tail_cut_ns(n, at[2]);
    ELSIF method = 'sstd' THEN
        RETURN QUERY
        WITH c AS MATERIALIZED (
            SELECT * FROM modelled_calls(of_run, of_function) WHERE call_index > 0
        ),

        fitted AS (
            SELECT
                function_id, program, count(*) AS n, avg(exclusive_ns::float8) AS mean,
                stddev_samp(exclusive_ns::float8) AS deviation
            FROM c
            GROUP BY function_id, program
        )

        SELECT
            worker_id, ordinal, function_id, call_index, start_ns, inclusive_ns, exclusive_ns,
            abs(exclusive_ns - mean) / deviation, mean,
            format(
                'sstd: %s calls have mean %s and deviation %s; flagged beyond 6 deviations', n,
                time_text(mean / 1e9), time_text(deviation / 1e9)
            )
        FROM c INNER JOIN fitted USING (function_id, program)
        WHERE deviation > 0 AND abs(exclusive_ns - mean) > 6 * deviation;
    ELSIF method = 'hbos' THEN
        -- In microseconds and step for step as Chimbuko does, so that rounding picks the same bins.
        RETURN QUERY
        WITH c AS MATERIALIZED (
            SELECT *, exclusive_ns / 1000::float8 AS x FROM modelled_calls(of_run, of_function)
        ),

        extent AS (
            SELECT
                function_id, program, count(*) AS n, min(x) AS least, max(x) AS most,
                (max(x) - min(x)) / (200::float8 - 1e-6::float8 - 0.001::float8) AS rough,
                percentile_disc(0.5) WITHIN GROUP (ORDER BY exclusive_ns) AS median_ns
            FROM c
            GROUP BY function_id, program
            HAVING min(x) < max(x)
        ),

        grid AS MATERIALIZED (
            SELECT *, ceil((most - start) / rough) AS bins
            FROM (SELECT *, extent.least - 1e-6::float8 * rough AS start FROM extent) AS started
        ),

        binned AS MATERIALIZED (
            SELECT c.*, n, median_ns, hbos_bin(x, start, (most - start) / bins, most, bins) AS bin
            FROM c INNER JOIN grid USING (function_id, program)
        ),

        scored AS (
            SELECT
                function_id, program, bin, count(*) AS alike,
                -ln(count(*)::float8 / min(n) + 78.88e-32::float8) / ln(2::float8) AS score
            FROM binned
            GROUP BY function_id, program, bin
        ),

        cut AS (
            SELECT
                *,
                greatest(
                    min(score) OVER own
                        + 0.99::float8 * (max(score) OVER own - min(score) OVER own),
                    ln(1.00001::float8) / ln(2::float8)
                ) AS cut
            FROM scored
            WINDOW own AS (PARTITION BY function_id, program)
        )

        SELECT
            worker_id, ordinal, function_id, call_index, start_ns, inclusive_ns, exclusive_ns,
            score, median_ns::float8,
            format(
                'hbos: %s of %s calls are in its bin; flagged from a score of %s', alike, n,
                round(cut::numeric, 2)
            )
        FROM binned INNER JOIN cut USING (function_id, program, bin)
        WHERE score >= cut;
    ELSE
        RAISE invalid_parameter_value USING MESSAGE = 'method is tail, hbos or sstd';
    END IF;
END
$$;
