-- ---
-- public: [merged]
-- ---

-- Combines JSON objects into one with the keys of all. Nulls are skipped.
--
-- Example: SELECT merged(tags) FROM run
CREATE AGGREGATE merged(jsonb) (SFUNC = jsonb_concat, STYPE = jsonb, PARALLEL = SAFE);

-- An event's attrs without the identifiers among them, whose keys end in `.id`. Null if that leaves
-- nothing.
--
-- Arguments:
--   attrs: An object.
CREATE FUNCTION without_identifiers(attrs jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
AS $$
BEGIN
    RETURN (SELECT jsonb_object_agg(key, value) FROM jsonb_each(attrs) WHERE key NOT LIKE '%.id');
END
$$;
