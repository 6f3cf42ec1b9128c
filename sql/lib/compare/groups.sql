-- ---
-- needs: [lib/util/words]
-- public: [is_sound, narrowed_runs, chosen_runs, compared_runs]
-- ---

-- Groups of runs, and what differs between two of them. docs/guides/compare.md describes the tests.

-- Whether a run finished and did not fail.
--
-- Example: SELECT name FROM run WHERE is_sound(state, outcome)
--
-- Arguments:
--   state: The run's `state`.
--   outcome: The run's `outcome`.
CREATE FUNCTION is_sound(state text, outcome text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN state = 'complete' AND outcome IS DISTINCT FROM 'failed';

-- The instant from which runs are chosen. It raises an error if either way of narrowing them makes
-- no sense.
--
-- Arguments:
--   since: A date, or a time before now such as `7 days`. Null or empty for all time.
--   latest: How many of the latest runs are wanted, or null for all.
CREATE FUNCTION narrowing_instant(since text, latest bigint) RETURNS timestamptz
LANGUAGE plpgsql STABLE PARALLEL SAFE
AS $$
DECLARE
    units CONSTANT text := 's|sec|second|m|min|minute|h|hr|hour|d|day|w|week|mon|month|y|yr|year';
BEGIN
    IF latest < 1 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'last is a number of runs, from 1';
    END IF;
    IF since ~* ('^ *[0-9.]+ *(' || units || ')s? *$') THEN
        RETURN now() - since::interval;
    ELSIF since !~* '^ *(|today|yesterday|now|epoch) *$|[0-9].*[^0-9].*[0-9]|[0-9]{8}' THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'since is a date such as 2026-03-01, or a time such as 7 days, not "%s"', since
        );
    END IF;
    RETURN coalesce(nullif(trim(since), ''), '-infinity')::timestamptz;
END
$$;

-- The ids of the most recent of some runs, newest first.
--
-- Example: SELECT narrowed_runs(NULL, '7 days', 5)
--
-- Arguments:
--   ids: The runs to choose from, or null for all.
--   since: If given, only runs that started after this date, or within this time, such as `7 days`.
--   latest: If given, only so many of the latest runs.
CREATE FUNCTION narrowed_runs(ids integer[], since text, latest bigint)
RETURNS integer[]
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT ARRAY(
        SELECT run_id FROM run
        WHERE
            (ids IS NULL OR run_id IN (SELECT unnest(ids)))
            AND coalesce(started_at, loaded_at) >= (SELECT narrowing_instant(since, latest))
        ORDER BY started_at DESC NULLS LAST, run_id DESC
        LIMIT latest
    );
END;

-- The warning that names the runs which a report across runs leaves out.
--
-- Arguments:
--   ids: Those runs.
CREATE FUNCTION left_out_text(ids integer[]) RETURNS text
LANGUAGE sql STABLE PARALLEL RESTRICTED
RETURN (
    SELECT count_text(count(*), 'run') || ' that failed or did not finish '
        || CASE count(*) WHEN 1 THEN 'is' ELSE 'are' END || ' left out: '
        || names_text(array_agg(name))
    FROM run
    WHERE run_id = any(ids)
);

-- The runs that a report across runs shows. Those that failed or did not finish are left out, with
-- a warning that names them.
--
-- Example: SELECT * FROM chosen_runs('{1}', NULL, NULL, FALSE)
--
-- Arguments:
--   ids: The runs to choose from, as the text of an array, or null for all.
--   since: If given, only runs that started after this date, or within this time, such as `7 days`.
--   latest: If given, only so many of the latest runs.
--   with_failed: Whether to keep the runs that failed or did not finish.
--
-- Columns:
--   run_id: The run.
CREATE FUNCTION chosen_runs(ids text, since text, latest bigint, with_failed boolean)
RETURNS TABLE (run_id integer)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED ROWS 10000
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

-- The runs on the two sides of a comparison. A run that failed or did not finish is used only if
-- its side has no other.
--
-- Example: SELECT * FROM compared_runs('{1}', '{1}', NULL, NULL)
--
-- Arguments:
--   a: The runs of side A, as the text of an array of ids.
--   b: The runs of side B, as the text of an array of ids.
--   since: If given, only runs that started after this date, or within this time, such as `7 days`.
--   latest: If given, only so many of the latest runs.
--
-- Columns:
--   side: `a` or `b`.
--   run_id: The run.
--   is_used: Whether the comparison uses it.
CREATE FUNCTION compared_runs(a text, b text, since text, latest bigint)
RETURNS TABLE (side text, run_id integer, is_used boolean)
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED ROWS 10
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
