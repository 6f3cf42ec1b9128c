-- A run that is still being written has rows that are replaced one by one.

ALTER TYPE event_kind ADD VALUE 'path.total';

ALTER TABLE event ADD COLUMN slot bigint;
CREATE INDEX event_slot_idx ON event (run_id, slot) WHERE slot IS NOT NULL;
COMMENT ON COLUMN event.slot IS
'Internal: what a collector or a follower knows the row by, if it may yet replace it.';

CREATE INDEX run_live_idx ON run (run_id) WHERE state = 'live';
COMMENT ON COLUMN run.state IS
'Of the log: `complete`, `incomplete` (it stops short) or `live` (it is being followed).';
