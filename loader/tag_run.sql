-- :changes is an object of texts, with null for a tag to remove. No row is touched in vain.
UPDATE run
SET tags = jsonb_strip_nulls(tags || typed_tags(:changes::jsonb))
WHERE run_id = :run_id AND tags != jsonb_strip_nulls(tags || typed_tags(:changes::jsonb));
