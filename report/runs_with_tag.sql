SELECT run_id FROM run
WHERE tags ->> :key = :value OR tag_number(tags ->> :key) = tag_number(:value);
