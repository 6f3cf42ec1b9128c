-- ---
-- public: [token]
-- ---

-- Kepler's actors: their firings, and the tokens between them. docs/kepler.md has the definitions.

-- One row each time an actor writes or reads a token.
--
-- Columns:
--   run_id: The run.
--   token: The id of the write, which its reads share.
--   is_write: False for a read.
--   actor_id: The actor's `worker_id`.
--   firing: The `ordinal` of its firing in `activity`, if that was recorded.
--   port_id: The port's id in `ident`.
--   port: Such as `Align.input`.
--   channel: Of that port, from 0.
--   time_ns: Since 1970.
--   ordinal: Sorts the rows as they were recorded.
CREATE VIEW token AS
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
