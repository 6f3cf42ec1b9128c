-- A tracer states each call's path. Traces that were stored without are worked out by their
-- nesting.

ALTER TYPE event_kind ADD VALUE 'span.path';

ALTER TABLE event ADD COLUMN path integer;
COMMENT ON COLUMN event.path IS 'For a call, the `seq` of the `span.path` that leads to it.';
