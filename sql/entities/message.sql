-- ---
-- needs: [lib/util/time]
-- ---
CREATE OR REPLACE VIEW message AS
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
COMMENT ON VIEW message IS
'One row per receive that has its send. Halves that have none stay in `event`, as `send` and '
'`receive`.';
COMMENT ON COLUMN message.run_id IS 'The run.';
COMMENT ON COLUMN message.sender_id IS 'The lane that it left.';
COMMENT ON COLUMN message.receiver_id IS 'The lane that it reached.';
COMMENT ON COLUMN message.name IS 'Its type, such as `DataMessage`, or the name of a flow.';
COMMENT ON COLUMN message.send_ns IS 'On the trace''s own clock.';
COMMENT ON COLUMN message.receive_ns IS 'Likewise.';
COMMENT ON COLUMN message.send_s IS 'From the run''s origin.';
COMMENT ON COLUMN message.duration_s IS 'Its time under way.';
COMMENT ON COLUMN message.size_bytes IS 'Of an MPI message.';
COMMENT ON COLUMN message.tag IS 'Likewise.';
