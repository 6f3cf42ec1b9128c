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
FROM events_about(:run_id, (SELECT file_id FROM file WHERE run_id = :run_id AND name = :name));
