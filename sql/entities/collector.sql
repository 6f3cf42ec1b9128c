-- ---
-- needs: [system/locks]
-- public: [collector, missing_ranks]
-- ---

-- One row per stream that `load --into` has appended to a run.
--
-- Example: SELECT rank, host, state, calls FROM collector WHERE run_id = 1
--
-- Columns:
--   run_id: The run.
--   number: From 1, in the order that they joined.
--   name: The name of its file or pipe.
--   rank: Null if neither the trace, its name nor the launcher says.
--   host: Where the collector ran.
--   state: `collecting`; `ended`; `cut` if its stream stopped short; or `missing` if the collector
--     went away before that.
--   calls: How many of its calls have ended.
--   heard_at: When its last batch was stored.
--   ranks: How many ranks its launcher started, if that says.
CREATE VIEW collector AS
SELECT
    run_id,
    ref::integer AS number,
    attrs ->> 'name' AS name,
    attrs ->> 'rank' AS rank,
    attrs ->> 'host' AS host,
    CASE
        WHEN attrs ->> 'state' != 'collecting' THEN attrs ->> 'state'
        WHEN (attrs ->> 'lock')::bigint = any((SELECT held_locks())::bigint[]) THEN 'collecting'
        ELSE 'missing'
    END AS state,
    seq AS calls,
    (attrs ->> 'heard_at')::timestamptz AS heard_at,
    (attrs ->> 'ranks')::integer AS ranks
FROM event
-- An upgrade cannot name a kind in the transaction that adds it, so this is cast when it is read.
WHERE kind = 'collector'::text::event_kind;

-- One run's rows of `collector`, for a body in quotes: a user may have taken that name.
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   name: As in `collector`.
--   rank: As there.
--   state: As there.
--   ranks: As there.
CREATE FUNCTION collectors_of(of_run integer)
RETURNS TABLE (name text, rank text, state text, ranks integer)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        name,
        rank,
        state,
        ranks
    FROM collector WHERE run_id = of_run;
END;

-- The ranks of a collected run whose calls are not all there.
--
-- Example: SELECT * FROM missing_ranks(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   name: Such as `rank 3`, or the name of a stream whose rank is not known.
--   state: `missing` or `cut`, as in `collector`; `absent` if its launcher started it and it has
--     not joined; or `gap` if ranks on both sides of it have.
CREATE FUNCTION missing_ranks(of_run integer) RETURNS TABLE (name text, state text)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_column
DECLARE
    most_ranks CONSTANT integer := 1000000;
    started CONSTANT integer := (
        SELECT max(coalesce(ranks, 0)) FROM runsilo_lib.collectors_of(of_run)
    );
    joined integer[];
BEGIN
    IF started IS NULL THEN
        RETURN;
    END IF;
    RETURN QUERY
    SELECT DISTINCT coalesce('rank ' || rank, name), state
    FROM runsilo_lib.collectors_of(of_run)
    WHERE state IN ('missing', 'cut');

    joined := ARRAY(
        SELECT rank::integer
        FROM (
            SELECT rank FROM runsilo_lib.collectors_of(of_run)
            UNION
            SELECT attrs ->> 'rank' FROM public.worker WHERE run_id = of_run
        ) AS known
        WHERE rank ~ '^[0-9]{1,6}$'
        ORDER BY 1
    );
    RETURN QUERY
    SELECT 'rank ' || number, CASE WHEN started > 0 THEN 'absent' ELSE 'gap' END
    FROM generate_series(
        CASE WHEN started > 0 THEN 0 ELSE joined[1] END,
        CASE WHEN started > 0 THEN least(started, most_ranks) - 1 ELSE joined[cardinality(joined)] END
    ) AS number
    WHERE number NOT IN (SELECT unnest(joined));
END
$$;
