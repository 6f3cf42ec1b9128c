-- ---
-- title: Studies
-- description: The workflows that have several runs, for a page across runs to offer.
-- ---
SELECT
    selector,
    runs
FROM studies_among(ARRAY(SELECT run_id FROM run WHERE is_sound(state, outcome)))
LIMIT 8;
