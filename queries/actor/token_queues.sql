-- ---
-- title: Tokens waiting on each link
-- description: One row per link and instant at which it changes.
-- caption: A queue that grows shows that its reader is slower than its writer.
-- needs: [token]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   time_s: {unit: seconds, description: From the run's start.}
--   link: {description: "The port that reads it, with its channel if that is not 0."}
--   tokens: {description: Written and not yet read.}
-- chart: {type: step, x: time_s, y: tokens, series: link}
-- ---
SELECT
    seconds(level.time_ns - (SELECT origin_ns FROM run WHERE run_id = :run_id)) AS time_s,
    named.to_port || coalesce(' ' || nullif(named.channel, 0), '') AS link,
    level.written - level.read AS tokens
FROM link_levels(:run_id) AS level
INNER JOIN link_names(:run_id) AS named USING (link)
ORDER BY level.time_ns ASC, named.to_port ASC, named.channel ASC;
