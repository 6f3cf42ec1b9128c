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
FROM events_about(
    :run_id,
    (SELECT worker_id FROM worker WHERE run_id = :run_id AND name = :name),
    NOT is_large_run(:run_id)
)
WHERE (
    SELECT tell(CASE WHEN is_large_run(:run_id) THEN
        'In a run this large, the events of its tasks and files are listed on their own pages.'
        END)
);
