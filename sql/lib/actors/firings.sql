-- ---
-- needs: [entities/token]
-- public: [fired_tokens, firings]
-- ---

-- Tokens by firing. Where none was recorded, a read that follows a write starts one, numbered below
-- 0.
CREATE FUNCTION fired_tokens(of_run integer)
RETURNS TABLE (
    actor_id integer, firing bigint, is_write boolean, port_id integer, channel integer,
    time_ns bigint
)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        actor_id,
        coalesce(
            firing,
            -1 - count(*) FILTER (WHERE follows_write AND NOT is_write)
            OVER (PARTITION BY actor_id ORDER BY ordinal)
        ),
        is_write, port_id, channel, time_ns
    FROM (
        SELECT *, lag(is_write) OVER (PARTITION BY actor_id ORDER BY ordinal) AS follows_write
        FROM token
        WHERE run_id = of_run
    ) AS listed;
END;

-- Each firing, with its times as logged and as inferred from its last read and its last write.
CREATE FUNCTION firings(of_run integer)
RETURNS TABLE (
    actor_id integer, firing bigint, start_ns bigint, end_ns bigint, delay_ns bigint,
    token_end_ns bigint, token_duration_ns bigint, token_delay_ns bigint
)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH logged AS (
        SELECT
            worker AS actor_id, seq AS firing, time_ns AS start_ns, time_ns + dur_ns AS end_ns,
            time_ns - lag(time_ns + dur_ns) OVER (PARTITION BY worker ORDER BY seq) AS delay_ns
        FROM event
        WHERE
            run_id = of_run AND kind = 'span'
            AND (SELECT info ? 'spans_are_firings' FROM run WHERE run_id = of_run)
    ),

    handled AS (
        SELECT
            actor_id, firing,
            max(time_ns) FILTER (WHERE NOT is_write) AS read_ns,
            max(time_ns) FILTER (WHERE is_write) AS write_ns
        FROM fired_tokens(of_run)
        GROUP BY actor_id, firing
    ),

    inferred AS (
        SELECT
            actor_id, firing, write_ns, write_ns - read_ns AS duration_ns,
            read_ns - lag(write_ns)
                OVER (PARTITION BY actor_id ORDER BY write_ns, abs(firing)) AS delay_ns
        FROM handled
        WHERE read_ns IS NOT NULL AND write_ns IS NOT NULL
    )

    SELECT
        actor_id, firing, start_ns, end_ns, logged.delay_ns, write_ns, duration_ns,
        inferred.delay_ns
    FROM logged
    FULL JOIN inferred USING (actor_id, firing);
END;
