-- Kepler's actors: their firings, and the tokens between them. docs/kepler.md has the definitions.

CREATE OR REPLACE VIEW token AS
SELECT
    event.run_id,
    event.seq AS token,
    event.kind = 'send' AS is_write,
    event.worker AS actor_id,
    event.ref AS firing,
    event.data AS port_id,
    port.value AS port,
    event.value::integer AS channel,
    event.time_ns,
    event.id AS ordinal
FROM event
INNER JOIN ident AS port
    ON event.run_id = port.run_id AND event.data = port.id AND port.name = 'port'
WHERE event.kind IN ('send', 'receive');
COMMENT ON VIEW token IS 'One row each time an actor writes or reads a token.';
COMMENT ON COLUMN token.run_id IS 'The run.';
COMMENT ON COLUMN token.token IS 'The id of the write, which its reads share.';
COMMENT ON COLUMN token.is_write IS 'False for a read.';
COMMENT ON COLUMN token.actor_id IS 'The actor''s `worker_id`.';
COMMENT ON COLUMN token.firing IS
'The `ordinal` of its firing in `activity`, if that was recorded.';
COMMENT ON COLUMN token.port_id IS 'The port''s id in `ident`.';
COMMENT ON COLUMN token.port IS 'Such as `Align.input`.';
COMMENT ON COLUMN token.channel IS 'Of that port, from 0.';
COMMENT ON COLUMN token.time_ns IS 'Since 1970.';
COMMENT ON COLUMN token.ordinal IS 'Sorts the rows as they were recorded.';

CREATE OR REPLACE FUNCTION fired_tokens(of_run integer)
RETURNS TABLE (
    actor_id integer, firing bigint, is_write boolean, port_id integer, channel integer,
    time_ns bigint
)
LANGUAGE sql STABLE
AS $$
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
    ) AS listed
$$;
COMMENT ON FUNCTION fired_tokens IS
'Tokens by firing. Where none was recorded, a read that follows a write starts one, numbered '
'below 0.';

CREATE OR REPLACE FUNCTION firings(of_run integer)
RETURNS TABLE (
    actor_id integer, firing bigint, start_ns bigint, end_ns bigint, delay_ns bigint,
    token_end_ns bigint, token_duration_ns bigint, token_delay_ns bigint
)
LANGUAGE sql STABLE
AS $$
    WITH logged AS (
        SELECT
            worker AS actor_id, seq AS firing, time_ns AS start_ns, time_ns + dur_ns AS end_ns,
            time_ns - lag(time_ns + dur_ns) OVER (PARTITION BY worker ORDER BY seq) AS delay_ns
        FROM event
        WHERE run_id = of_run AND kind = 'span' AND data = (
            SELECT min(id) FROM ident
            WHERE run_id = of_run AND name = 'activity' AND value = 'Firing'
        )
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
    FULL JOIN inferred USING (actor_id, firing)
$$;
COMMENT ON FUNCTION firings IS
'Each firing, with its times as logged and as inferred from its last read and its last write.';

CREATE OR REPLACE FUNCTION links(of_run integer)
RETURNS TABLE (
    link integer, writer_id integer, from_port_id integer, from_channel integer,
    reader_id integer, to_port_id integer, to_channel integer
)
LANGUAGE sql STABLE
AS $$
    WITH used AS MATERIALIZED (
        SELECT DISTINCT
            put.actor_id AS writer_id, put.port_id AS from_port_id, put.channel AS from_channel,
            got.actor_id AS reader_id, got.port_id AS to_port_id, got.channel AS to_channel
        FROM token AS put
        INNER JOIN token AS got
            ON got.run_id = of_run AND put.token = got.token AND NOT got.is_write
        WHERE put.run_id = of_run AND put.is_write
    ),

    unused AS (
        SELECT writer.worker_id, event.peer, event.ref::integer, event.worker, event.data,
            event.seq::integer
        FROM event
        INNER JOIN ident AS port ON port.run_id = of_run AND event.peer = port.id
        INNER JOIN worker AS writer
            ON writer.run_id = of_run AND writer.name = substring(port.value, '^(.*)\.')
        WHERE
            event.run_id = of_run AND kind = 'link'
            AND (event.data, event.seq::integer) NOT IN (SELECT to_port_id, to_channel FROM used)
    )

    SELECT
        row_number() OVER (ORDER BY to_port_id, to_channel, from_port_id, from_channel)::integer, *
    FROM (SELECT * FROM used UNION ALL SELECT * FROM unused) AS every
$$;
COMMENT ON FUNCTION links IS
'Each pair of channels that a token has crossed, or that the MoML joins.';

CREATE OR REPLACE FUNCTION link_levels(of_run integer)
RETURNS TABLE (link integer, time_ns bigint, written bigint, read bigint, wait_ns bigint)
LANGUAGE sql STABLE
AS $$
    WITH own AS MATERIALIZED (SELECT * FROM token WHERE run_id = of_run),

    sent AS MATERIALIZED (
        SELECT link, to_port_id, to_channel, token, time_ns
        FROM own
        INNER JOIN links(of_run) ON port_id = from_port_id AND channel = from_channel
        WHERE is_write
    ),

    change AS (
        SELECT link, time_ns, 1 AS writes, 0 AS reads, 0 AS wait_ns FROM sent
        UNION ALL
        SELECT link, own.time_ns, 0, 1, own.time_ns - sent.time_ns
        FROM sent
        INNER JOIN own ON sent.token = own.token AND port_id = to_port_id AND channel = to_channel
        WHERE NOT is_write
    )

    SELECT
        link, time_ns, (sum(sum(writes)) OVER so_far)::bigint,
        (sum(sum(reads)) OVER so_far)::bigint,
        (sum(sum(wait_ns)) OVER so_far)::bigint
    FROM change
    GROUP BY link, time_ns
    WINDOW so_far AS (PARTITION BY link ORDER BY time_ns)
$$;
COMMENT ON FUNCTION link_levels IS
'For each link and instant at which it changes: the tokens written and read so far, and their '
'waits.';

CREATE OR REPLACE FUNCTION link_names(of_run integer)
RETURNS TABLE (
    link integer, writer text, reader text, from_port text, to_port text, channel integer
)
LANGUAGE sql STABLE
AS $$
    WITH word AS MATERIALIZED (SELECT id, value FROM ident WHERE run_id = of_run)

    SELECT link, writer.value, reader.value, from_port.value, to_port.value, to_channel
    FROM links(of_run)
    INNER JOIN word AS writer ON writer_id = writer.id
    INNER JOIN word AS reader ON reader_id = reader.id
    INNER JOIN word AS from_port ON from_port_id = from_port.id
    INNER JOIN word AS to_port ON to_port_id = to_port.id
$$;
COMMENT ON FUNCTION link_names IS
'The actors and ports of each link, and its channel at the reader.';

-- Solves q[writer] * produced = q[reader] * consumed along the links, scaling up to stay whole.
CREATE OR REPLACE FUNCTION repetitions(of_run integer)
RETURNS TABLE (actor_id integer, repetitions numeric)
LANGUAGE plpgsql STABLE
AS $$
#variable_conflict use_column
DECLARE
    writers integer[];
    readers integer[];
    produced numeric[];
    consumed numeric[];
    q numeric[] := '{}';
    part integer[];
    factor numeric;
    has_grown boolean;
BEGIN
    WITH ended AS MATERIALIZED (
        SELECT worker AS actor_id, seq AS firing FROM event
        WHERE run_id = of_run AND kind = 'span' AND dur_ns IS NOT NULL
    ),

    -- A rate is null unless every firing that has ended had the same.
    rate AS MATERIALIZED (
        SELECT
            port_id, channel, is_write,
            CASE
                WHEN min(tokens) = max(tokens) AND count(*) = min(firings) THEN min(tokens)
            END AS tokens
        FROM (
            SELECT actor_id, port_id, channel, is_write, count(*) AS tokens
            FROM token INNER JOIN ended USING (actor_id, firing)
            WHERE run_id = of_run
            GROUP BY actor_id, port_id, channel, is_write, firing
        ) AS counted
        INNER JOIN (SELECT actor_id, count(*) AS firings FROM ended GROUP BY 1)
            AS fired USING (actor_id)
        GROUP BY port_id, channel, is_write
    )

    SELECT array_agg(writer_id), array_agg(reader_id), array_agg(put.tokens), array_agg(got.tokens)
    INTO writers, readers, produced, consumed
    FROM links(of_run)
    LEFT JOIN rate AS put
        ON from_port_id = put.port_id AND from_channel = put.channel AND put.is_write
    LEFT JOIN rate AS got
        ON to_port_id = got.port_id AND to_channel = got.channel AND NOT got.is_write;
    IF writers IS NULL OR array_position(produced || consumed, NULL) IS NOT NULL THEN
        RETURN;
    END IF;

    FOR seed IN 1..cardinality(writers) LOOP
        CONTINUE WHEN q[writers[seed]] IS NOT NULL;
        part := ARRAY[writers[seed]];
        q[writers[seed]] := 1;
        LOOP
            has_grown := FALSE;
            FOR i IN 1..cardinality(writers) LOOP
                CONTINUE WHEN (q[writers[i]] IS NULL) = (q[readers[i]] IS NULL);
                factor := CASE
                    WHEN q[readers[i]] IS NULL
                        THEN consumed[i] / gcd(q[writers[i]] * produced[i], consumed[i])
                    ELSE produced[i] / gcd(q[readers[i]] * consumed[i], produced[i])
                END;
                FOREACH actor_id IN ARRAY part LOOP
                    q[actor_id] := round(q[actor_id] * factor);
                END LOOP;
                part := part || CASE WHEN q[readers[i]] IS NULL THEN readers[i] ELSE writers[i] END;
                IF q[readers[i]] IS NULL THEN
                    q[readers[i]] := div(q[writers[i]] * produced[i], consumed[i]);
                ELSE
                    q[writers[i]] := div(q[readers[i]] * consumed[i], produced[i]);
                END IF;
                has_grown := TRUE;
            END LOOP;
            EXIT WHEN NOT has_grown;
        END LOOP;
    END LOOP;
    FOR i IN 1..cardinality(writers) LOOP
        IF q[writers[i]] * produced[i] <> q[readers[i]] * consumed[i] THEN
            RETURN;
        END IF;
    END LOOP;
    RETURN QUERY SELECT DISTINCT id, q[id] FROM unnest(writers || readers) AS id;
END
$$;
COMMENT ON FUNCTION repetitions IS
'The repetition vector: each linked actor''s firings in one iteration. Empty while a rate is '
'unknown,'
'or if rates vary.';
