-- ---
-- needs: [entities/token]
-- public: [links, link_levels, link_names]
-- ---

-- The links between actors: each pair of channels that a token has crossed, or that the workflow's
-- MoML connects.
--
-- Example: SELECT * FROM links(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   link: The number of the link within the run.
--   writer_id: The `worker_id` of the actor that writes.
--   from_port_id: The ident of the output port.
--   from_channel: The channel of the output port.
--   reader_id: The `worker_id` of the actor that reads.
--   to_port_id: The ident of the input port.
--   to_channel: The channel of the input port.
CREATE FUNCTION links(of_run integer)
RETURNS TABLE (
    link integer, writer_id integer, from_port_id integer, from_channel integer,
    reader_id integer, to_port_id integer, to_channel integer
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH used AS MATERIALIZED (
        SELECT DISTINCT
            put.actor_id AS writer_id,
            put.port_id AS from_port_id,
            put.channel AS from_channel,
            got.actor_id AS reader_id,
            got.port_id AS to_port_id,
            got.channel AS to_channel
        FROM token AS put
        INNER JOIN token AS got
            ON got.run_id = of_run AND put.token = got.token AND NOT got.is_write
        WHERE put.run_id = of_run AND put.is_write
    ),

    unused AS (
        SELECT
            writer.worker_id,
            event.peer,
            event.ref::integer,
            event.worker,
            event.data,
            event.seq::integer
        FROM event
        INNER JOIN ident AS port ON port.run_id = of_run AND event.peer = port.id
        INNER JOIN worker AS writer
            ON writer.run_id = of_run AND writer.name = substring(port.value, '^(.*)\.')
        WHERE
            event.run_id = of_run AND kind = 'link'
            AND (event.data, event.seq) NOT IN (SELECT
                to_port_id,
                to_channel::bigint
                FROM used)
    )

    SELECT
        row_number() OVER (ORDER BY to_port_id, to_channel, from_port_id, from_channel)::integer,
        *
    FROM (SELECT * FROM used
        UNION ALL
        SELECT * FROM unused) AS every;
END;

-- Running totals for each link, at each instant at which a token is written to it or read from it.
--
-- Example: SELECT link, max(written - read) AS longest_queue FROM link_levels(1) GROUP BY link
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   link: The number of the link within the run.
--   time_ns: The instant.
--   written: The tokens written so far.
--   read: The tokens read so far.
--   wait_ns: How long the tokens read so far had waited, in all.
CREATE FUNCTION link_levels(of_run integer)
RETURNS TABLE (link integer, time_ns bigint, written bigint, read bigint, wait_ns bigint)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH handled AS MATERIALIZED (SELECT * FROM token WHERE run_id = of_run),

    sent AS MATERIALIZED (
        SELECT
            link,
            to_port_id,
            to_channel,
            token,
            time_ns
        FROM handled
        INNER JOIN links(of_run) ON port_id = from_port_id AND channel = from_channel
        WHERE is_write
    ),

    change AS (
        SELECT
            link,
            time_ns,
            1 AS writes,
            0 AS reads,
            0 AS wait_ns
        FROM sent
        UNION ALL
        SELECT
            link,
            handled.time_ns,
            0,
            1,
            handled.time_ns - sent.time_ns
        FROM sent
        INNER JOIN handled
            ON sent.token = handled.token AND port_id = to_port_id AND channel = to_channel
        WHERE NOT is_write
    )

    SELECT
        link,
        time_ns,
        (sum(sum(writes)) OVER so_far)::bigint,
        (sum(sum(reads)) OVER so_far)::bigint,
        (sum(sum(wait_ns)) OVER so_far)::bigint
    FROM change
    GROUP BY link, time_ns
    WINDOW so_far AS (PARTITION BY link ORDER BY time_ns);
END;

-- The names of the actors and ports at the ends of each link.
--
-- Example: SELECT * FROM link_names(1)
--
-- Arguments:
--   of_run: The run's id.
--
-- Columns:
--   link: The number of the link within the run.
--   writer: The actor that writes.
--   reader: The actor that reads.
--   from_port: The output port.
--   to_port: The input port.
--   channel: The channel of the input port.
CREATE FUNCTION link_names(of_run integer)
RETURNS TABLE (
    link integer, writer text, reader text, from_port text, to_port text, channel integer
)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    WITH word AS MATERIALIZED (
        SELECT
            id,
            value
        FROM ident
        WHERE run_id = of_run
    )

    SELECT
        link,
        writer.value,
        reader.value,
        from_port.value,
        to_port.value,
        to_channel
    FROM links(of_run)
    INNER JOIN word AS writer ON writer_id = writer.id
    INNER JOIN word AS reader ON reader_id = reader.id
    INNER JOIN word AS from_port ON from_port_id = from_port.id
    INNER JOIN word AS to_port ON to_port_id = to_port.id;
END;
