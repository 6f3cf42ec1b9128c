-- ---
-- needs: [lib/calls/screening, lib/collect/slots]
-- ---

-- Puts a collector's histograms in place of those that it gave before, and fits the models of all
-- ranks. This is the parameter server.
--
-- Arguments:
--   of_run: The run's id.
--   number: The collector's.
--   ids: For each of its idents, the run's.
--   models: A JSON array that has for each model its `number`, `function` and `program`.
--   own_bins: The bins of its histograms, as for binned_models().
--   own_counts: The number of its calls in each of those.
--
-- Columns:
--   model: The number of the model.
--   calls: How many calls all ranks have made.
--   median_ns: Their median exclusive time.
--   tail_ns: The 97th percentile of that.
--   cut_ns: The time above which a call is flagged.
--   beyond_cut: The calls in the bins that lie wholly above that.
CREATE FUNCTION share_models(
    of_run integer, number integer, ids integer[], models jsonb, own_bins bigint[],
    own_counts bigint[]
)
RETURNS TABLE (
    model integer, calls bigint, median_ns double precision, tail_ns double precision,
    cut_ns double precision, beyond_cut bigint
)
LANGUAGE plpgsql SET enable_nestloop = off SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_column
DECLARE
    collector CONSTANT integer := number;
    numbers integer[]; functions integer[]; programs integer[];
    own_slots bigint[]; shared_slots bigint[];
    all_bins bigint[]; all_counts bigint[];
    fits jsonb;
BEGIN
    SELECT
        array_agg(number), array_agg(ids[function]), array_agg(ids[program]),
        array_agg(model_slot(collector, ids[function], ids[program])),
        array_agg(model_slot(0, ids[function], ids[program]))
    INTO numbers, functions, programs, own_slots, shared_slots
    FROM jsonb_to_recordset(models) AS given (number integer, function integer, program integer);
    PERFORM lock_collected_run(of_run, collector);

    SELECT array_agg(bin), array_agg(n) INTO all_bins, all_counts
    FROM (
        SELECT bin, sum(n)::bigint AS n
        FROM (
            SELECT
                number::bigint << 16 | unnest((attrs ->> 'bins')::integer[]) AS bin,
                unnest((attrs ->> 'counts')::float8[]) * CASE WHEN kind IS NULL THEN -1 ELSE 1 END AS n
            FROM event
            INNER JOIN unnest(own_slots || shared_slots, numbers || numbers) AS wanted (slot, number)
                USING (slot)
            WHERE run_id::bigint = of_run AND slot = ANY(own_slots || shared_slots)
            UNION ALL
            SELECT unnest(own_bins), unnest(own_counts)
        ) AS every
        GROUP BY bin
        HAVING sum(n) > 0
    ) AS summed;
    fits := (SELECT jsonb_agg(fit) FROM binned_models(all_bins, all_counts) AS fit);

    PERFORM put_events(of_run, (
        SELECT jsonb_agg(CASE
            WHEN is_shared THEN jsonb_build_object(
                'slot', shared_slot, 'name', 'runsilo.model', 'kind', 'span.model', 'data', function,
                'peer', program, 'seq', fit -> 'calls', 'ref', fit -> 'beyond_cut',
                'value', fit -> 'tail_ns',
                'attrs', histogram || jsonb_build_object('median', fit -> 'median_ns')
            )
            ELSE jsonb_build_object('slot', own_slot, 'name', 'runsilo.histogram', 'attrs', histogram)
        END)
        FROM (
            SELECT
                is_shared, (bin >> 16)::integer AS number,
                jsonb_build_object(
                    'bins', array_agg(bin & 65535)::text, 'counts', array_agg(n)::text
                ) AS histogram
            FROM (
                SELECT TRUE, unnest(all_bins), unnest(all_counts)
                UNION ALL
                SELECT FALSE, unnest(own_bins), unnest(own_counts)
            ) AS every (is_shared, bin, n)
            GROUP BY 1, 2
        ) AS listed
        INNER JOIN unnest(numbers, functions, programs, own_slots, shared_slots)
            AS given (number, function, program, own_slot, shared_slot) USING (number)
        INNER JOIN jsonb_array_elements(fits) AS fit ON (fit -> 'model')::integer = number
    ));
    RETURN QUERY
    SELECT * FROM jsonb_to_recordset(fits) AS fit (
        model integer, calls bigint, median_ns float8, tail_ns float8, cut_ns float8, beyond_cut bigint
    );
END
$$;
