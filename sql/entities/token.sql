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
