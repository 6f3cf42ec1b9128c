-- ---
-- title: Events
-- description: Each fact about it, with where it stands in the logs.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- chart: {type: table}
-- ---
SELECT
    time_s,
    event,
    log,
    line,
    about,
    duration_s,
    value,
    attrs,
    kind
FROM events_about(:run_id, file_named(:run_id, :name));
