-- ---
-- needs: [entities/token]
-- public: [fired_tokens, firings]
-- ---

-- Each token that was read or written in a Kepler run, with the firing that did so. Where the log
-- records no firings, each read that follows a write is taken to start a new one.
--
-- Example: SELECT * FROM fired_tokens(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   actor_id: The `worker_id` of the actor.
--   firing: The number of the firing. One that is inferred is below 0.
--   is_write: Whether the token was written rather than read.
--   port_id: The ident of the port.
--   channel: The channel of that port.
--   time_ns: When it was read or written.
CREATE FUNCTION fired_tokens(of_run integer)
RETURNS TABLE (
    actor_id integer, firing bigint, is_write boolean, port_id integer, channel integer,
    time_ns bigint
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    SELECT
        actor_id,
        coalesce(
            firing,
            -1 - count(*) FILTER (WHERE follows_write AND NOT is_write)
            OVER (PARTITION BY actor_id ORDER BY ordinal)
        ),
        is_write,
        port_id,
        channel,
        time_ns
    FROM (
        SELECT
            *,
            lag(is_write) OVER (PARTITION BY actor_id ORDER BY ordinal) AS follows_write
        FROM token
        WHERE run_id = of_run
    ) AS listed;
END;

-- Each firing of an actor, with its times as logged, and as inferred from its last read and its
-- last write.
--
-- Example: SELECT actor_id, avg(end_ns - start_ns) FROM firings(1) GROUP BY actor_id
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   actor_id: The `worker_id` of the actor.
--   firing: The number of the firing.
--   start_ns: When it was logged to start.
--   end_ns: When it was logged to end.
--   delay_ns: The time from the end of the actor's previous firing to its start.
--   token_end_ns: When it last wrote a token.
--   token_duration_ns: The time from its last read to its last write.
--   token_delay_ns: The time from the previous firing's last write to its last read.
CREATE FUNCTION firings(of_run integer)
RETURNS TABLE (
    actor_id integer, firing bigint, start_ns bigint, end_ns bigint, delay_ns bigint,
    token_end_ns bigint, token_duration_ns bigint, token_delay_ns bigint
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH logged AS (
        SELECT
            worker AS actor_id,
            seq AS firing,
            time_ns AS start_ns,
            time_ns + dur_ns AS end_ns,
            time_ns - lag(time_ns + dur_ns) OVER (PARTITION BY worker ORDER BY seq) AS delay_ns
        FROM event
        WHERE
            run_id = of_run AND kind = 'span'
            AND (SELECT info ? 'spans_are_firings' FROM run WHERE run_id = of_run)
    ),

    handled AS (
        SELECT
            actor_id,
            firing,
            max(time_ns) FILTER (WHERE NOT is_write) AS read_ns,
            max(time_ns) FILTER (WHERE is_write) AS write_ns
        FROM fired_tokens(of_run)
        GROUP BY actor_id, firing
    ),

    inferred AS (
        SELECT
            actor_id,
            firing,
            write_ns,
            write_ns - read_ns AS duration_ns,
            read_ns - lag(write_ns)
            OVER (PARTITION BY actor_id ORDER BY write_ns, abs(firing)) AS delay_ns
        FROM handled
        WHERE read_ns IS NOT NULL AND write_ns IS NOT NULL
    )

    SELECT
        actor_id,
        firing,
        start_ns,
        end_ns,
        logged.delay_ns,
        write_ns,
        duration_ns,
        inferred.delay_ns
    FROM logged
    FULL JOIN inferred USING (actor_id, firing);
END;
