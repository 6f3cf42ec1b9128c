-- ---
-- needs: [entities/token]
-- public: [links, link_levels, link_names]
-- ---

-- Each pair of channels that a token has crossed, or that the MoML joins.
CREATE FUNCTION links(of_run integer)
RETURNS TABLE (
    link integer, writer_id integer, from_port_id integer, from_channel integer,
    reader_id integer, to_port_id integer, to_channel integer
)
LANGUAGE sql STABLE
BEGIN ATOMIC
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
    FROM (SELECT * FROM used UNION ALL SELECT * FROM unused) AS every;
END;

-- For each link and instant at which it changes: the tokens written and read so far, and their
-- waits.
CREATE FUNCTION link_levels(of_run integer)
RETURNS TABLE (link integer, time_ns bigint, written bigint, read bigint, wait_ns bigint)
LANGUAGE sql STABLE
BEGIN ATOMIC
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
    WINDOW so_far AS (PARTITION BY link ORDER BY time_ns);
END;

-- The actors and ports of each link, and its channel at the reader.
CREATE FUNCTION link_names(of_run integer)
RETURNS TABLE (
    link integer, writer text, reader text, from_port text, to_port text, channel integer
)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH word AS MATERIALIZED (SELECT id, value FROM ident WHERE run_id = of_run)

    SELECT link, writer.value, reader.value, from_port.value, to_port.value, to_channel
    FROM links(of_run)
    INNER JOIN word AS writer ON writer_id = writer.id
    INNER JOIN word AS reader ON reader_id = reader.id
    INNER JOIN word AS from_port ON from_port_id = from_port.id
    INNER JOIN word AS to_port ON to_port_id = to_port.id;
END;
