-- ---
-- needs: [lib/util/runs]
-- ---

-- A hash for each attempt that a run has finished, or in a trace for each call and instant.
--
-- Where an id has proved the run, its accounts may come from different logs, whose times differ a
-- little. Then only the names of the tasks count.
--
-- Arguments:
--   of_run: The run's id.
--   origin_ns: What the run's times count from.
--   shift_ns: What to add to its times first.
--   is_proven: Whether the two share a unique id.
CREATE FUNCTION finished_work(of_run integer, origin_ns bigint, shift_ns bigint,
    is_proven boolean)
RETURNS SETOF bigint
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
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
        END;
END;

-- A number that is equal for two runs whose tuples say the same.
--
-- Arguments:
--   of_run: The run's id.
CREATE FUNCTION tuples_digest(of_run integer) RETURNS numeric
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT (
            SELECT coalesce(sum(hashtextextended(concat_ws(
                ' ', kind, name, time_ns, dur_ns, seq, ref, value, task, worker, data, peer, attrs,
                pairs
                ), 0)), 0)
            FROM event WHERE run_id = of_run
        )
        + (
            SELECT coalesce(sum(hashtextextended(value, id)), 0)
            FROM ident WHERE run_id = of_run AND name != 'log'
        );
END;

-- How far the newcomer's times must move to match the stored run's, if another zone explains that.
--
-- Arguments:
--   newcomer: The row of the run that has just been loaded.
--   stored: The row of a stored run.
CREATE FUNCTION zone_shift_ns(newcomer run, stored run) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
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

-- Whether one of two runs has all the tasks of the other, by name. Null if one has none.
--
-- Arguments:
--   one_run: The id of one run.
--   other_run: The id of the other.
CREATE FUNCTION have_nested_tasks(one_run integer, other_run integer) RETURNS boolean
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT bool_and(in_other) FILTER (WHERE in_one) OR bool_and(in_one) FILTER (WHERE in_other)
    FROM (
        SELECT
            bool_or(run_id = one_run) AS in_one,
            bool_or(run_id = other_run) AS in_other
        FROM task
        WHERE run_id IN (one_run, other_run)
        GROUP BY name
    ) AS named;
END;

-- Whether two accounts start alike. It is for when one has no finished work, so that their work
-- cannot be compared.
--
-- Arguments:
--   newcomer: The row of the run that has just been loaded.
--   stored: The row of a stored run.
--   is_proven: Whether the two share a unique id.
CREATE FUNCTION begin_alike(newcomer run, stored run, is_proven boolean) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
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

-- Whether one of two accounts holds all the work that the other saw finish.
--
-- Arguments:
--   newcomer: The row of the run that has just been loaded.
--   stored: The row of a stored run.
--   is_proven: Whether the two share a unique id.
CREATE FUNCTION are_of_one_run(newcomer run, stored run, is_proven boolean)
RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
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
