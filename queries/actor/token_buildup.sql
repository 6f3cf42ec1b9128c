-- ---
-- title: Where tokens build up
-- description: >
--   One row per link, the longest queue first. That need not be before the bottleneck: a fast
--   source fills the first queue, whoever is slow.
-- caption: >
--   The longest queue need not be before the bottleneck: a fast source fills the first queue,
--   whoever is slow.
-- needs: [token]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   from_port: {description: Where tokens are written.}
--   to_port: {description: Where they are read.}
--   channel: {description: Of that port.}
--   written: {description: Tokens in all.}
--   read: {description: Those of them that were read.}
--   remaining: {description: Those that were not.}
--   peak: {description: "The most that waited, once all events of an instant are counted."}
--   peak_at_s: {unit: seconds, description: When that was first reached.}
--   wait_s: {unit: seconds, description: The sum of the times from write to read.}
-- chart: {type: table}
-- ---
WITH summed AS (
    SELECT
        link,
        max(written) AS written,
        max(read) AS read,
        max(written - read) AS peak,
        array_agg(time_ns ORDER BY written - read DESC, time_ns ASC) AS by_level,
        array_agg(wait_ns ORDER BY time_ns DESC) AS waits
    FROM link_levels(:run_id)
    GROUP BY link
)

SELECT
    named.from_port,
    named.to_port,
    named.channel,
    coalesce(summed.written, 0) AS written,
    coalesce(summed.read, 0) AS read,
    coalesce(summed.written - summed.read, 0) AS remaining,
    coalesce(summed.peak, 0) AS peak,
    seconds(summed.by_level[1] - (SELECT origin_ns FROM run WHERE run_id = :run_id)) AS peak_at_s,
    seconds(summed.waits[1]) AS wait_s
FROM link_names(:run_id) AS named
LEFT JOIN summed USING (link)
ORDER BY peak DESC, named.to_port ASC, named.channel ASC;
