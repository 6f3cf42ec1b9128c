-- A run that is being collected has rows that are replaced one by one.

ALTER TYPE event_kind ADD VALUE 'path.total';
ALTER TYPE event_kind ADD VALUE 'collector';

ALTER TABLE event ADD COLUMN slot bigint;
-- The planner takes a young run for one row, and would as soon read all of it by another index. A
-- lookup that casts run_id can use this one alone.
CREATE INDEX event_slot_idx ON event (slot, (run_id::bigint)) WHERE slot IS NOT NULL;
COMMENT ON COLUMN event.slot IS
'Internal: what a collector or a follower knows the row by, since it may yet replace it.';

CREATE INDEX run_live_idx ON run (run_id) WHERE state = 'live';
COMMENT ON COLUMN run.state IS
'Of the log: `complete`, `incomplete` (it stops short) or `live` (it is being followed).';
