-- ---
-- needs: [entities/thread, lib/calls/calls, lib/calls/stated, lib/util/words]
-- public: [tail_cut_ns, judged_calls]
-- ---

-- Calls whose exclusive time stands out. docs/functions.md defines the three methods.

-- The exclusive time above which the method `tail` flags a call. Null if its function has too few
-- calls to judge by.
--
-- Times that spread widely pass twice their percentile by chance. So the cut is as far above the
-- percentile as that is above the median, which for log-normal times of any spread is one call in
-- 12,000. It is at least twice the percentile, and at most three times.
--
-- Example: SELECT tail_cut_ns(1000, 5e6, 2e6)
--
-- Arguments:
--   calls: How many calls the function has.
--   tail_ns: The chosen percentile of their exclusive times.
--   median_ns: Their median.
CREATE FUNCTION tail_cut_ns(
    calls bigint, tail_ns double precision, median_ns double precision DEFAULT NULL
)
RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN calls >= 30 THEN greatest(
        tail_ns * least(3, greatest(2, tail_ns / nullif(median_ns, 0))), tail_ns + 20000
    )
    END;

-- The model of the method `tail`, in words.
--
-- Arguments:
--   percentile: Where the tail begins.
--   calls: How many calls the model is of.
--   tail_ns: Their exclusive time at that percentile.
--   median_ns: Their median.
CREATE FUNCTION tail_model_text(
    percentile double precision, calls bigint, tail_ns double precision, median_ns double precision
)
RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN format(
    'tail: %s%% of %s calls take at most %s; flagged above %s', percentile, calls,
    time_text(tail_ns / 1e9), time_text(tail_cut_ns(calls, tail_ns, median_ns) / 1e9)
);

-- What judged_calls() gives for the method `tail`, from stated exclusive times. Times are sorted a
-- function at a time, and only functions with an anomaly have their calls numbered.
--
-- Arguments:
--   of_run: The run's id.
--   percentile: Where the tail begins.
--   of_function: The one function to judge, or null for all.
--
-- Columns:
--   worker_id: Where it ran.
--   ordinal: Its place among that worker's calls.
--   function_id: Its function.
--   call_index: Its place among that function's calls there, from 0.
--   start_ns: When it began.
--   inclusive_ns: Its whole time.
--   exclusive_ns: Less that in the calls which it made.
--   score: That over the percentile.
--   usual_ns: Its function's median.
--   model: What it was judged by.
CREATE FUNCTION stated_tail_calls(of_run integer, percentile double precision, of_function integer)
RETURNS TABLE (
    worker_id integer, ordinal bigint, function_id integer, call_index bigint, start_ns bigint,
    inclusive_ns bigint, exclusive_ns bigint, score double precision, usual_ns double precision,
    model text
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
-- One more core reads the calls while this one lists their times, and a third would only wait. It
-- starts at once, which it cannot while a bitmap is built.
SET parallel_tuple_cost = 0
SET max_parallel_workers_per_gather = 1
SET enable_bitmapscan = off
BEGIN ATOMIC
    WITH listed AS MATERIALIZED (
        SELECT
            worker,
            data,
            array_agg(value::bigint) AS times
        FROM event
        WHERE run_id = of_run AND kind = 'span' AND (data = of_function) IS NOT FALSE
        GROUP BY worker, data, NULL::xid
    ),

    program AS (
        SELECT
            worker_id AS worker,
            dense_rank() OVER (ORDER BY coalesce(program, '')) AS program_id
        FROM thread
        WHERE run_id = of_run
    ),

    -- Each function of each program has a model. One key is quicker to group by than two.
    placed AS NOT MATERIALIZED (
        SELECT
            listed.*,
            program_id << 32 | data AS model_id
        FROM listed
        INNER JOIN program USING (worker)
        WHERE listed.data IN (SELECT id FROM function_names(of_run))
    ),

    fitted AS MATERIALIZED (
        SELECT
            model_id,
            count(ns) AS n,
            percentile_disc(ARRAY[0.5, percentile / 100]) WITHIN GROUP (ORDER BY ns) AS marks_ns
        FROM (
            SELECT
                model_id,
                unnest(times) AS ns
            FROM placed
            ORDER BY model_id
        ) AS each
        GROUP BY model_id
    ),

    suspect AS MATERIALIZED (
        SELECT
            worker,
            data,
            n,
            marks_ns[1]::float8 AS median_ns,
            marks_ns[2]::float8 AS tail_ns,
            cut_ns
        FROM placed
        INNER JOIN fitted USING (model_id)
        CROSS JOIN LATERAL (SELECT tail_cut_ns(n, marks_ns[2], marks_ns[1]) AS cut_ns) AS cut
        -- Whole numbers compare more quickly, and 9e18 is about the largest that a bigint holds.
        WHERE least(floor(cut_ns), 9e18)::bigint < any(times)
    ),

    -- From arrays and not from `suspect`, which only one core could read.
    numbered AS (
        SELECT
            worker,
            data,
            seq,
            time_ns,
            dur_ns,
            value::bigint AS ns,
            value > cut_ns AS is_flagged,
            row_number() OVER (PARTITION BY worker, data ORDER BY seq) - 1 AS call_index
        FROM event
        INNER JOIN unnest(
            ARRAY(SELECT worker FROM suspect), ARRAY(SELECT data FROM suspect),
            ARRAY(SELECT cut_ns FROM suspect)
        ) AS wanted (worker, data, cut_ns) USING (worker, data)
        WHERE run_id = of_run AND kind = 'span'
    )

    SELECT
        worker,
        seq,
        data,
        call_index,
        time_ns,
        dur_ns,
        ns,
        ns / greatest(1, tail_ns),
        median_ns,
        tail_model_text(percentile, n, tail_ns, median_ns)
    FROM numbered
    INNER JOIN suspect USING (worker, data)
    WHERE is_flagged;
END;

-- The bin of a histogram that a value falls in, counted from 0.
--
-- Arguments:
--   x: The value.
--   start: The lower edge of the first bin.
--   width: The width of a bin.
--   most: The largest value.
--   bins: The number of bins.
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

-- The finished calls of a run, each with its program. Each function of each program has its own
-- model.
--
-- Arguments:
--   of_run: The run's id.
--   of_function: If given, only the calls of this `function_id`.
--
-- Columns:
--   worker_id: The worker.
--   ordinal: The place of the call among those entered on its worker.
--   function_id: The ident of the function.
--   call_index: The place of the call among its function's on that worker, from 0.
--   start_ns: When it began.
--   inclusive_ns: Its time with its callees.
--   exclusive_ns: Its time without its callees.
--   program: The program of its thread, or an empty text.
CREATE FUNCTION modelled_calls(of_run integer, of_function integer)
RETURNS TABLE (
    worker_id integer, ordinal bigint, function_id integer, call_index bigint, start_ns bigint,
    inclusive_ns bigint, exclusive_ns bigint, program text
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        sample.worker_id,
        ordinal,
        function_id,
        call_index,
        start_ns,
        inclusive_ns,
        exclusive_ns,
        coalesce(program, '')
    FROM calls(of_run, of_function) AS sample
    INNER JOIN thread ON thread.run_id = of_run AND sample.worker_id = thread.worker_id
    WHERE exclusive_ns IS NOT NULL;
END;

-- The calls that a method flags as anomalies.
--
-- Example: SELECT * FROM judged_calls(1, 'sstd')
--
-- Arguments:
--   of_run: The run's id.
--   method: `tail`, `hbos` or `sstd`.
--   percentile: For `tail`, the percentile that a call is held against.
--   of_function: If given, only the calls of this `function_id`.
--
-- Columns:
--   worker_id: The worker.
--   ordinal: The place of the call among those entered on its worker.
--   function_id: The ident of the function.
--   call_index: The place of the call among its function's on that worker, from 0.
--   start_ns: When it began.
--   inclusive_ns: Its time with its callees.
--   exclusive_ns: Its time without its callees.
--   score: How far it stands out, on the method's own scale.
--   usual_ns: The usual exclusive time of its function.
--   model: The model that flagged it, in words.
CREATE FUNCTION judged_calls(
    of_run integer, method text DEFAULT 'tail', percentile double precision DEFAULT 97,
    of_function integer DEFAULT NULL
)
RETURNS TABLE (
    worker_id integer, ordinal bigint, function_id integer, call_index bigint, start_ns bigint,
    inclusive_ns bigint, exclusive_ns bigint, score double precision, usual_ns double precision,
    model text
)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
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
        USING MESSAGE = 'that needs all calls, and this run was loaded to keep only its anomalies',
        HINT = 'use the default method and percentile, or load the trace again with all its calls';
    END IF;

    IF method = 'tail' AND has_stated_paths(of_run) THEN
        RETURN QUERY SELECT * FROM stated_tail_calls(of_run, percentile, of_function);
    ELSIF method = 'tail' THEN
        RETURN QUERY
        WITH sample AS MATERIALIZED (SELECT * FROM modelled_calls(of_run, of_function)),

        fitted AS (
            SELECT
                function_id, program, count(*) AS n,
                percentile_disc(0.5) WITHIN GROUP (ORDER BY exclusive_ns)::float8 AS median_ns,
                percentile_disc(percentile / 100) WITHIN GROUP (ORDER BY exclusive_ns)::float8
                AS tail_ns
            FROM sample WHERE NOT is_reduced
            GROUP BY function_id, program
            UNION ALL
            SELECT data, coalesce(named.value, ''), seq, (attrs -> 'median')::float8, event.value
            FROM event
            LEFT JOIN ident AS named ON named.run_id = of_run AND event.peer = named.id
            WHERE event.run_id = of_run AND kind = 'span.model'
        )

        SELECT
            worker_id, ordinal, function_id, call_index, start_ns, inclusive_ns, exclusive_ns,
            exclusive_ns / greatest(1, tail_ns), median_ns,
            tail_model_text(percentile, n, tail_ns, median_ns)
        FROM sample INNER JOIN fitted USING (function_id, program)
        WHERE exclusive_ns > tail_cut_ns(n, tail_ns, median_ns);
    ELSIF method = 'sstd' THEN
        RETURN QUERY
        WITH sample AS MATERIALIZED (
            SELECT * FROM modelled_calls(of_run, of_function) WHERE call_index > 0
        ),

        fitted AS (
            SELECT
                function_id, program, count(*) AS n, avg(exclusive_ns::float8) AS mean,
                stddev_samp(exclusive_ns::float8) AS deviation
            FROM sample
            GROUP BY function_id, program
        )

        SELECT
            worker_id, ordinal, function_id, call_index, start_ns, inclusive_ns, exclusive_ns,
            abs(exclusive_ns - mean) / deviation, mean,
            format(
                'sstd: %s calls have mean %s and deviation %s; flagged beyond 6 deviations', n,
                time_text(mean / 1e9), time_text(deviation / 1e9)
            )
        FROM sample INNER JOIN fitted USING (function_id, program)
        WHERE deviation > 0 AND abs(exclusive_ns - mean) > 6 * deviation;
    ELSIF method = 'hbos' THEN
        -- In microseconds and step for step as Chimbuko does, so that rounding picks the same bins.
        RETURN QUERY
        WITH sample AS MATERIALIZED (
            SELECT *, exclusive_ns / 1000::float8 AS x FROM modelled_calls(of_run, of_function)
        ),

        extent AS (
            SELECT
                function_id, program, count(*) AS n, min(x) AS least, max(x) AS most,
                (max(x) - min(x)) / (200::float8 - 1e-6::float8 - 0.001::float8) AS rough,
                percentile_disc(0.5) WITHIN GROUP (ORDER BY exclusive_ns) AS median_ns
            FROM sample
            GROUP BY function_id, program
            HAVING min(x) < max(x)
        ),

        grid AS MATERIALIZED (
            SELECT *, ceil((most - start) / rough) AS bins
            FROM (SELECT *, extent.least - 1e-6::float8 * rough AS start FROM extent) AS started
        ),

        binned AS MATERIALIZED (
            SELECT sample.*, n, median_ns, hbos_bin(x, start, (most - start) / bins, most, bins)
            AS bin
            FROM sample INNER JOIN grid USING (function_id, program)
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
                    min(score) OVER same_model
                        + 0.99::float8 * (max(score) OVER same_model - min(score) OVER same_model),
                    ln(1.00001::float8) / ln(2::float8)
                ) AS cut
            FROM scored
            WINDOW same_model AS (PARTITION BY function_id, program)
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
