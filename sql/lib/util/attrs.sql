CREATE OR REPLACE AGGREGATE merged(jsonb) (SFUNC = jsonb_concat, STYPE = jsonb);
COMMENT ON AGGREGATE merged(jsonb) IS 'The keys of several objects in one. Nulls are passed over.';
