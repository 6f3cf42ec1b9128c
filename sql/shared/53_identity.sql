-- Whether logs are of a run that is stored, and which of two accounts of a run is the fuller.
-- docs/usage.md states the rule. An account is a row of `run` with its tuples and entities.

CREATE OR REPLACE FUNCTION possible_copies(
    of_owner text, of_uid text, of_system text, of_known_as text[], of_source text,
    of_start timestamptz
)
RETURNS TABLE (stored run, is_proven boolean)
LANGUAGE sql STABLE
AS $$
    -- Each branch has an index. A filter on the owner inside them would read all the owner's runs.
    WITH found AS MATERIALIZED (
        SELECT run AS stored, of_uid = ANY(known_as || of_known_as) AS is_proven
        FROM run WHERE uid = of_uid AND system = of_system
        UNION ALL
        SELECT run, TRUE FROM run WHERE uid = ANY(of_known_as) AND uid <> of_uid
        UNION ALL
        SELECT run, TRUE FROM run WHERE known_as @> ARRAY[of_uid] AND uid <> of_uid
        UNION ALL
        SELECT run, FALSE FROM run WHERE source = of_source
        UNION ALL
        SELECT run, FALSE FROM run WHERE started_at = of_start AND system = of_system
    )

    SELECT DISTINCT ON ((stored).run_id) stored, is_proven
    FROM found
    WHERE (stored).owner = of_owner
    ORDER BY (stored).run_id ASC, is_proven DESC
$$;
COMMENT ON FUNCTION possible_copies IS
'Internal: the stored runs that some logs may be of. `is_proven` says that they share a unique id.';

CREATE OR REPLACE FUNCTION is_newer_parser(newer text, older text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN newer IS NOT NULL AND (
    older IS NULL
    OR newer <> older AND string_to_array(split_part(newer, ' ', 1), '.')::integer[]
    >= string_to_array(split_part(older, ' ', 1), '.')::integer[]
);
COMMENT ON FUNCTION is_newer_parser IS
'Internal: compares two values of `run.parser_version`. Another build of one version is newer.';

-- Where an id has proved the run, its accounts may come from different logs, whose times differ a
-- little. Then only the names of the tasks count.
CREATE OR REPLACE FUNCTION finished_work(of_run integer, origin_ns bigint, shift_ns bigint,
    is_proven boolean)
RETURNS SETOF bigint
LANGUAGE sql STABLE
AS $$
    SELECT hashtextextended(
        task.name || CASE WHEN is_proven THEN '' ELSE concat_ws(
            ' ', '', attempt.outcome,
            (origin_ns + shift_ns) / 1000 + round(attempt.done_s * 1e6)::bigint,
            CASE WHEN attempt.done_s IS NULL THEN attempt.execution_s END
        ) END,
        0
    )
    FROM attempt
    INNER JOIN task USING (run_id, task_id)
    WHERE run_id = of_run AND attempt.outcome IS NOT NULL
    UNION ALL
    SELECT hashtextextended(
        concat_ws(' ', coalesce(ident.value, event.name), event.dur_ns), event.time_ns + shift_ns
    )
    FROM event
    LEFT JOIN ident ON event.run_id = ident.run_id AND event.data = ident.id
    WHERE
        event.run_id = of_run AND event.time_ns IS NOT NULL
        AND NOT EXISTS (SELECT FROM task WHERE run_id = of_run)
        AND CASE event.kind
            WHEN 'span' THEN event.dur_ns IS NOT NULL
            -- Which calls a reduced trace keeps depends on how much of it was read.
            WHEN 'span.kept' THEN event.dur_ns IS NOT NULL AND NOT is_proven
            WHEN 'mark' THEN NOT is_proven
            WHEN 'counter' THEN NOT is_proven
            -- Lines with no meaning to us are all that some logs have. A trace has better.
            ELSE event.kind IS NULL
                AND NOT EXISTS (SELECT FROM event WHERE run_id = of_run AND kind = 'trace')
        END
$$;
COMMENT ON FUNCTION finished_work IS
'Internal: a hash for each attempt that a run has finished, or in a trace for each call and instant.';

CREATE OR REPLACE FUNCTION tuples_digest(of_run integer) RETURNS numeric
LANGUAGE sql STABLE
AS $$
    SELECT
        (
            SELECT coalesce(sum(hashtextextended(concat_ws(
                ' ', kind, name, time_ns, dur_ns, seq, ref, value, task, worker, data, peer, attrs,
                pairs
            ), 0)), 0)
            FROM event WHERE run_id = of_run
        )
        + (
            SELECT coalesce(sum(hashtextextended(value, id)), 0)
            FROM ident WHERE run_id = of_run AND name <> 'log'
        )
$$;
COMMENT ON FUNCTION tuples_digest IS 'Internal: equal for two runs whose tuples say the same.';

-- How far the newcomer's times must move to match the stored run's, if another zone explains that.
CREATE OR REPLACE FUNCTION zone_shift_ns(newcomer run, stored run) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN
        (
            stored.parser_version IS NULL OR newcomer.parser_version IS NULL
            OR stored.parse_options ->> 'tz' IS DISTINCT FROM newcomer.parse_options ->> 'tz'
        )
        AND (stored.origin_ns - newcomer.origin_ns) % (15 * 60 * 1e9)::bigint = 0
        AND abs(stored.origin_ns - newcomer.origin_ns) < 24 * 3600 * 1e9
        AND stored.started_at IS NOT NULL
        THEN stored.origin_ns - newcomer.origin_ns
    ELSE 0
END;
COMMENT ON FUNCTION zone_shift_ns IS 'Internal to judge_newcomer.';

CREATE OR REPLACE FUNCTION have_nested_tasks(one_run integer, other_run integer) RETURNS boolean
LANGUAGE sql STABLE
AS $$
    SELECT bool_and(in_other) FILTER (WHERE in_one) OR bool_and(in_one) FILTER (WHERE in_other)
    FROM (
        SELECT bool_or(run_id = one_run) AS in_one, bool_or(run_id = other_run) AS in_other
        FROM task
        WHERE run_id IN (one_run, other_run)
        GROUP BY name
    ) AS named
$$;
COMMENT ON FUNCTION have_nested_tasks IS
'Internal: whether one of two runs has all the tasks of the other, by name. Null if one has none.';

-- For when one of two accounts has no finished work, so that their work cannot be compared.
CREATE OR REPLACE FUNCTION begin_alike(newcomer run, stored run, is_proven boolean) RETURNS boolean
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    gap_s CONSTANT float8 :=
        (newcomer.origin_ns + zone_shift_ns(newcomer, stored) - stored.origin_ns) / 1e9;
    -- Two logs of one run begin within seconds of each other.
    slack_s CONSTANT float8 := 60;
BEGIN
    IF is_proven THEN
        RETURN (gap_s BETWEEN -newcomer.makespan_s - slack_s AND stored.makespan_s + slack_s)
            IS NOT FALSE AND have_nested_tasks(newcomer.run_id, stored.run_id) IS NOT FALSE;
    ELSIF stored.origin_ns IS NULL THEN
        -- A follower has stored logs that had barely begun.
        RETURN stored.is_provisional AND stored.source = newcomer.source
            AND NOT has_entity(stored.run_id, 'attempt');
    ELSIF gap_s IS DISTINCT FROM 0 THEN
        RETURN FALSE;
    ELSIF stored.started_at IS NULL THEN
        -- Any number of runs start at 0 on a clock of their own.
        RETURN stored.uid = newcomer.uid AND stored.makespan_s = newcomer.makespan_s;
    ELSIF stored.source = newcomer.source THEN
        RETURN TRUE;
    END IF;
    RETURN stored.uid = newcomer.uid OR have_nested_tasks(newcomer.run_id, stored.run_id) IS TRUE;
END
$$;
COMMENT ON FUNCTION begin_alike IS 'Internal to judge_newcomer.';

CREATE OR REPLACE FUNCTION are_of_one_run(newcomer run, stored run, is_proven boolean)
RETURNS boolean
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    shift_ns CONSTANT bigint := zone_shift_ns(newcomer, stored);
    new_work bigint;
    stored_work bigint;
    shared_work bigint;
BEGIN
    SELECT
        count(*) FILTER (WHERE is_new), count(*) FILTER (WHERE is_stored),
        count(*) FILTER (WHERE is_new AND is_stored)
    INTO new_work, stored_work, shared_work
    FROM (
        SELECT bool_or(is_new) AS is_new, bool_or(NOT is_new) AS is_stored
        FROM (
            SELECT finished_work(newcomer.run_id, newcomer.origin_ns, shift_ns, is_proven), TRUE
            UNION ALL
            SELECT finished_work(stored.run_id, stored.origin_ns, 0, is_proven), FALSE
        ) AS either (work, is_new)
        GROUP BY work
    ) AS compared;

    IF least(new_work, stored_work) = 0 THEN
        RETURN begin_alike(newcomer, stored, is_proven);
    END IF;
    -- Two unique ids that differ are two runs, whatever they did.
    RETURN shared_work = least(new_work, stored_work) AND (
        is_proven OR NOT (newcomer.uid = ANY(newcomer.known_as) AND stored.uid = ANY(stored.known_as))
    );
END
$$;
COMMENT ON FUNCTION are_of_one_run IS
'Internal: whether one of two accounts holds all the work that the other saw finish.';

CREATE OR REPLACE FUNCTION work_counts(of_run integer, OUT finished bigint, OUT profiled bigint)
LANGUAGE sql STABLE
AS $$
    SELECT
        (SELECT count(*) FROM attempt WHERE run_id = of_run AND outcome IS NOT NULL)
        + count(dur_ns) FILTER (
            WHERE kind = 'span' AND NOT EXISTS (SELECT FROM task WHERE run_id = of_run)
        )
        + coalesce(sum(seq) FILTER (WHERE kind = 'span.model'), 0)::bigint,
        coalesce(sum(seq) FILTER (WHERE kind = 'span.total'), 0)::bigint
    FROM event
    WHERE run_id = of_run AND kind IN ('span', 'span.model', 'span.total')
$$;
COMMENT ON FUNCTION work_counts IS
'Internal: how many attempts or calls a run has finished, and how many calls its totals cover.';

-- Above 0 if the newcomer is the fuller, and below 0 if the stored account is.
CREATE OR REPLACE FUNCTION compare_fullness(newcomer run, stored run) RETURNS integer
LANGUAGE plpgsql STABLE
AS $$
DECLARE
    new_counts CONSTANT record := work_counts(newcomer.run_id);
    stored_counts CONSTANT record := work_counts(stored.run_id);
    longer_s CONSTANT float8 := coalesce(newcomer.makespan_s - stored.makespan_s, 0);
    -- Two logs of one run give its length a little differently.
    slack_s CONSTANT float8 := 1;
    are_complete CONSTANT boolean := newcomer.state = 'complete' AND stored.state = 'complete';
BEGIN
    RETURN coalesce(
        nullif(sign(new_counts.finished - stored_counts.finished), 0),
        CASE WHEN abs(longer_s) > slack_s AND NOT are_complete THEN sign(longer_s) END,
        nullif((newcomer.state = 'complete')::integer - (stored.state = 'complete')::integer, 0),
        nullif((stored.notes ? 'reduced')::integer - (newcomer.notes ? 'reduced')::integer, 0),
        nullif(sign(new_counts.profiled - stored_counts.profiled), 0),
        CASE WHEN newcomer.logs IS NOT NULL AND stored.logs IS NOT NULL THEN nullif(sign(
            (SELECT count(*) FROM jsonb_object_keys(newcomer.logs))
            - (SELECT count(*) FROM jsonb_object_keys(stored.logs))
        ), 0) END,
        nullif(sign(newcomer.events - stored.events), 0),
        -- An older parser may have kept more text, such as secrets, and is no fuller for that.
        CASE WHEN newcomer.parser_version IS DISTINCT FROM stored.parser_version THEN
            CASE WHEN is_newer_parser(newcomer.parser_version, stored.parser_version) THEN 1 ELSE -1 END
        END,
        sign(
            (SELECT coalesce(sum(length(attrs::text)), 0) FROM event WHERE run_id = newcomer.run_id)
            - (SELECT coalesce(sum(length(attrs::text)), 0) FROM event WHERE run_id = stored.run_id)
        )
    );
END
$$;
COMMENT ON FUNCTION compare_fullness IS 'Internal to judge_newcomer.';

CREATE OR REPLACE FUNCTION judge_newcomer(newcomer run, stored run, is_proven boolean)
RETURNS text
LANGUAGE plpgsql STABLE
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
COMMENT ON FUNCTION judge_newcomer IS
'Internal: `other` if two accounts are of different runs. Else whether the newcomer is the `same` as '
'the stored one, `fuller`, `lesser`, or different and `as full`.';

-- It also takes the lock on the owner's names, so that of two newcomers of one run, one sees the other.
CREATE OR REPLACE FUNCTION find_stored_copy(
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
COMMENT ON FUNCTION find_stored_copy IS
'Internal: the stored run that a newcomer is an account of, locked, with the verdict of '
'judge_newcomer(). In a restore, `restored_from` is the first id that the restore has drawn.';

CREATE OR REPLACE FUNCTION move_run(from_id integer, to_id integer) RETURNS void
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
COMMENT ON FUNCTION move_run IS
'Internal: gives a stored run the tuples of a newcomer, and removes that. Entities are not derived.';
