-- ---
-- public: [merged]
-- ---

-- The keys of several objects in one. Nulls are passed over.
CREATE AGGREGATE merged(jsonb) (SFUNC = jsonb_concat, STYPE = jsonb);
