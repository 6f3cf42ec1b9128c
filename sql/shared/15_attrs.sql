CREATE OR REPLACE AGGREGATE merged(jsonb) (SFUNC = jsonb_concat, STYPE = jsonb);
COMMENT ON AGGREGATE merged(jsonb) IS 'The keys of several objects in one. Nulls are passed over.';

CREATE OR REPLACE FUNCTION has_entity(of_run integer, entity text) RETURNS boolean
LANGUAGE sql STABLE
RETURN (SELECT entity = ANY(entities) FROM run_summary WHERE run_id = of_run);
COMMENT ON FUNCTION has_entity IS 'Whether a run has that among its `run_summary.entities`.';
