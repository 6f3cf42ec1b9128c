-- ---
-- title: Search
-- description: Tasks by name, category or command, workers by name or host, and files.
-- params:
--   run_id: {type: run}
--   text: {type: text}
-- columns:
--   name: {link: kind}
-- chart: {type: table}
-- ---
WITH thing (kind, name, about, place) AS (
    SELECT
        'worker',
        name,
        host,
        worker_id
    FROM worker
    WHERE run_id = :run_id
    UNION ALL
    SELECT
        'task',
        name,
        concat_ws(': ', category, command),
        ordinal
    FROM task
    WHERE run_id = :run_id
    UNION ALL
    SELECT
        'file',
        name,
        source,
        file_id
    FROM file
    WHERE run_id = :run_id
)

SELECT
    kind,
    name,
    about
FROM thing
WHERE strpos(lower(name), lower(:'text')) > 0 OR strpos(lower(about), lower(:'text')) > 0
ORDER BY name = :'text' DESC, array_position('{worker, task, file}', kind) ASC, place ASC;
