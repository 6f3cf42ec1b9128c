-- ---
-- needs: [lib/util/time]
-- public: [message]
-- ---

-- One row per receive that has its send. Halves that have none stay in `event`, as `send` and
-- `receive`.
--
-- Columns:
--   run_id: The run.
--   sender_id: The lane that it left.
--   receiver_id: The lane that it reached.
--   name: Its type, such as `DataMessage`, or the name of a flow.
--   send_ns: On the trace's own clock.
--   receive_ns: Likewise.
--   send_s: From the run's origin.
--   duration_s: Its time under way.
--   size_bytes: Of an MPI message.
--   tag: Likewise.
CREATE VIEW message AS
SELECT
    event.run_id,
    event.peer AS sender_id,
    event.worker AS receiver_id,
    named.value AS name,
    event.time_ns AS send_ns,
    event.time_ns + event.dur_ns AS receive_ns,
    seconds(event.time_ns - run.origin_ns) AS send_s,
    seconds(event.dur_ns) AS duration_s,
    event.value::bigint AS size_bytes,
    event.ref AS tag
FROM event
INNER JOIN run ON event.run_id = run.run_id
LEFT JOIN ident AS named ON event.run_id = named.run_id AND event.data = named.id
WHERE event.kind = 'message';
