-- ---
-- needs:
--   - lib/identity/candidates
--   - lib/identity/fullness
--   - lib/identity/same_run
--   - system/erase
--   - system/locks
--   - system/run_tables
-- ---

-- `other` if two accounts are of different runs. Else whether the newcomer is the `same` as the
-- stored one, `fuller`, `lesser`, or different and `as full`.
--
-- Arguments:
--   newcomer: The row of the run that has just been loaded.
--   stored: The row of a stored run.
--   is_proven: Whether the two share a unique id.
CREATE FUNCTION judge_newcomer(newcomer run, stored run, is_proven boolean)
RETURNS text
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
AS $$
DECLARE
    has_newer_parser CONSTANT boolean :=
        is_newer_parser(newcomer.parser_version, stored.parser_version);
    is_read_anew CONSTANT boolean := has_newer_parser OR coalesce(
        newcomer.parse_options ->> 'tz' IS DISTINCT FROM stored.parse_options ->> 'tz'
        AND newcomer.parse_options ? 'tz',
        FALSE
    );
    is_moved_by_zone CONSTANT boolean := zone_shift_ns(newcomer, stored) <> 0;
BEGIN
    -- A parser that was mended may tell the same logs quite differently.
    IF newcomer.uid = stored.uid AND newcomer.log_bytes = stored.log_bytes
        AND (newcomer.logs IS NULL OR stored.logs IS NULL OR newcomer.logs = stored.logs)
        AND (is_read_anew OR is_moved_by_zone)
        AND (stored.notes ? 'reduced' OR NOT newcomer.notes ? 'reduced')
        AND (is_proven OR (
            (newcomer.origin_ns IS NOT DISTINCT FROM stored.origin_ns OR is_moved_by_zone)
            AND (newcomer.source = stored.source OR newcomer.makespan_s = stored.makespan_s)
        ))
    THEN
        RETURN CASE WHEN is_read_anew THEN 'fuller' ELSE 'same' END;
    ELSIF (newcomer.uid = stored.uid OR NOT newcomer.uid = ANY(newcomer.known_as))
        AND newcomer.events = stored.events
        AND tuples_digest(newcomer.run_id) = tuples_digest(stored.run_id)
    THEN
        RETURN CASE WHEN is_read_anew THEN 'fuller' ELSE 'same' END;
    ELSIF NOT are_of_one_run(newcomer, stored, is_proven) THEN
        RETURN 'other';
    END IF;
    RETURN CASE compare_fullness(newcomer, stored)
        WHEN 1 THEN 'fuller'
        WHEN -1 THEN 'lesser'
        ELSE 'as full'
    END;
END
$$;

-- Finds and locks the stored run that a newcomer is an account of.
--
-- It also takes the lock on the owner's names, so that of two newcomers of one run, one sees the
-- other.
--
-- Arguments:
--   newcomer_id: The id of the run that has just been loaded.
--   shares_source: Whether other runs lie at the same path.
--   restored_from: In a restore, the first id that the restore has drawn.
--
-- Columns:
--   copy_id: The stored run, or null.
--   verdict: What judge_newcomer() says of the two.
--   zone: The time zone that the stored run was loaded with.
CREATE FUNCTION find_stored_copy(
    newcomer_id integer, shares_source boolean, restored_from integer,
    OUT copy_id integer, OUT verdict text, OUT zone text
)
LANGUAGE plpgsql
AS $$
DECLARE
    -- A path that is used again and again has any number of runs, of which the latest may be it.
    most_compared CONSTANT integer := 4;
    newcomer CONSTANT run := (SELECT run FROM run WHERE run_id = newcomer_id);
    candidate record;
    locked run;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('runsilo names ' || newcomer.owner, 0));
    FOR candidate IN
        SELECT (stored).run_id, (stored).uid, is_proven
        FROM possible_copies(
            newcomer.owner, newcomer.uid, newcomer.system, newcomer.known_as,
            CASE WHEN NOT shares_source THEN newcomer.source END, newcomer.started_at
        )
        WHERE
            (stored).run_id <> newcomer_id
            AND CASE
                -- The runs of one backup were separate, and stay so.
                WHEN restored_from IS NOT NULL
                    THEN (stored).run_id < restored_from
                    AND (stored).given_name IS NOT DISTINCT FROM newcomer.given_name
                ELSE newcomer.given_name IS NULL
                    OR newcomer.given_name IN ((stored).given_name, (stored).name)
            END
            AND (
                is_proven OR (stored).is_provisional OR NOT (stored).uid = ANY((stored).known_as)
                OR NOT newcomer.uid = ANY(newcomer.known_as)
            )
        ORDER BY
            is_proven DESC,
            (stored).given_name IS NOT DISTINCT FROM newcomer.given_name DESC,
            ((stored).uid, (stored).log_bytes) = (newcomer.uid, newcomer.log_bytes) DESC,
            (stored).source = newcomer.source DESC,
            (stored).run_id DESC
        LIMIT most_compared
    LOOP
        PERFORM lock_run(newcomer.owner, candidate.uid);
        SELECT * INTO locked FROM run WHERE run_id = candidate.run_id;
        CONTINUE WHEN NOT FOUND;
        verdict := judge_newcomer(newcomer, locked, candidate.is_proven);
        IF verdict <> 'other' THEN
            copy_id := locked.run_id;
            zone := locked.parse_options ->> 'tz';
            RETURN;
        END IF;
    END LOOP;
    verdict := 'other';
END
$$;

-- Gives a stored run the tuples of a newcomer, and removes that. Entities are not derived.
--
-- Arguments:
--   from_id: The id of the newcomer.
--   to_id: The id of the stored run.
CREATE FUNCTION move_run(from_id integer, to_id integer) RETURNS void
LANGUAGE plpgsql
AS $$
DECLARE
    moved CONSTANT run := (SELECT run FROM run WHERE run_id = from_id);
    tuples record;
BEGIN
    PERFORM erase_run(to_id, 'contents');
    FOR tuples IN
        SELECT name, string_agg(quote_ident(attname), ', ') AS columns
        FROM run_tables()
        INNER JOIN pg_attribute ON attrelid = name::regclass
        WHERE NOT is_derived AND attnum > 0 AND NOT attisdropped AND attname <> 'run_id'
        GROUP BY name
    LOOP
        EXECUTE format(
            'INSERT INTO %1$I (run_id, %2$s) SELECT %3$s, %2$s FROM %1$I WHERE run_id = %4$s',
            tuples.name, tuples.columns, to_id, from_id
        );
    END LOOP;
    PERFORM erase_run(from_id, 'all');
    UPDATE run
    SET
        uid = moved.uid, known_as = moved.known_as, system = moved.system, source = moved.source,
        logs = moved.logs, log_bytes = moved.log_bytes, events = moved.events,
        skipped_lines = moved.skipped_lines, parser = moved.parser,
        parser_version = moved.parser_version, parse_options = moved.parse_options,
        is_provisional = moved.is_provisional, loaded_at = moved.loaded_at,
        tags = moved.tags || run.tags
    WHERE run_id = to_id;
END
$$;
