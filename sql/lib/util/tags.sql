-- ---
-- public: [tag_value, tag_number, typed_tags]
-- ---

-- A tag's value as it is stored: a number if it is a plain decimal.
--
-- A number with leading zeros stays text, since it may be an id. jsonb sorts text before numbers,
-- so 08 still comes before 16.
--
-- Example: SELECT name FROM run WHERE tags -> 'workers' = tag_value('8')
--
-- Arguments:
--   typed: The value as a user typed it.
CREATE FUNCTION tag_value(typed text) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN typed ~ '^(0|-?[1-9][0-9]*|-?[0-9]\.[0-9]+|-?[1-9][0-9]*\.[0-9]+)$' THEN typed::jsonb
    ELSE to_jsonb(typed)
    END;

-- A tag's value as a number, with or without leading zeros. Null if it is no number.
--
-- Example: SELECT name FROM run ORDER BY tag_number(tags ->> 'workers')
--
-- Arguments:
--   typed: The value as text.
CREATE FUNCTION tag_number(typed text) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN typed ~ '^-?[0-9]+(\.[0-9]+)?$' THEN typed::numeric END;

-- An object of texts with `tag_value` applied to each.
--
-- Example: SELECT typed_tags('{"workers": "8", "site": "local"}')
--
-- Arguments:
--   typed: An object whose values are texts.
CREATE FUNCTION typed_tags(typed jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (
    SELECT coalesce(jsonb_object_agg(key, tag_value(value)), '{}') FROM jsonb_each_text(typed)
);
