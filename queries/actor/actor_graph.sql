-- ---
-- title: The actor graph
-- description: >
--   One row per actor and one per link, as they stood at one moment. The bottleneck is the actor
--   with the most time between reads and writes in the whole run.
-- caption: >
--   Actors and links as they stood at one moment. The marked actor is the bottleneck of the whole
--   run.
-- needs: [firing]
-- params:
--   run_id: {type: run, description: The run to report on.}
--   at_s: {type: number, default: null, description: "The moment. By default, the end."}
-- columns:
--   node: {link: worker, description: "The actor, or the one that writes to the link."}
--   to_node: {description: The one that reads the link. Null for an actor.}
--   firings: {description: Those that had ended.}
--   duration_s: {unit: seconds, description: "Their sum, as logged."}
--   delay_s: {unit: seconds, description: The sum of the pauses between them.}
--   token_duration_s: {unit: seconds, description: The sum from last reads to last writes.}
--   is_bottleneck: {description: Whether that is the greatest at the end of the run.}
--   port: {description: Where the link is read.}
--   written: {description: Tokens that it had been given.}
--   waiting: {description: Those not yet read.}
--   peak: {description: The most that had waited.}
-- chart: {type: network, y: [firings, token_duration_s, waiting, written], flag: is_bottleneck}
-- ---
WITH moment AS (
    SELECT origin_ns + (1e9 * least(coalesce(:at_s, makespan_s), makespan_s))::bigint AS at_ns
    FROM run
    WHERE run_id = :run_id
),

fired AS (
    SELECT
        actor_id,
        count(*) FILTER (WHERE has_ended) AS firings,
        (sum(end_ns - start_ns) FILTER (WHERE has_ended))::bigint AS duration_ns,
        (sum(delay_ns) FILTER (WHERE has_ended))::bigint AS delay_ns,
        (sum(token_duration_ns) FILTER (WHERE has_ended))::bigint AS token_ns,
        -- Early on, an actor that works off a backlog would seem to be the bottleneck.
        sum(token_duration_ns) AS final_ns
    FROM (
        SELECT
            *,
            CASE WHEN start_ns IS NULL THEN token_end_ns ELSE end_ns END
            <= (SELECT at_ns FROM moment) AS has_ended
        FROM firings(:run_id)
    ) AS firing
    GROUP BY actor_id
),

carried AS (
    SELECT
        link,
        max(written) AS written,
        max(written) - max(read) AS waiting,
        max(written - read) AS peak
    FROM link_levels(:run_id)
    WHERE time_ns <= (SELECT at_ns FROM moment)
    GROUP BY link
)

SELECT
    worker.name AS node,
    NULL AS to_node,
    coalesce(fired.firings, 0) AS firings,
    seconds(fired.duration_ns) AS duration_s,
    seconds(fired.delay_ns) AS delay_s,
    seconds(fired.token_ns) AS token_duration_s,
    coalesce(fired.final_ns = nullif(max(fired.final_ns) OVER (), 0), FALSE) AS is_bottleneck,
    NULL AS port,
    NULL AS written,
    NULL AS waiting,
    NULL AS peak
FROM worker
LEFT JOIN fired ON worker.worker_id = fired.actor_id
WHERE worker.run_id = :run_id AND (SELECT has_entity(:run_id, 'firing'))

UNION ALL

SELECT
    named.writer AS node,
    named.reader AS to_node,
    NULL AS firings,
    NULL AS duration_s,
    NULL AS delay_s,
    NULL AS token_duration_s,
    NULL AS is_bottleneck,
    named.to_port AS port,
    coalesce(carried.written, 0) AS written,
    coalesce(carried.waiting, 0) AS waiting,
    coalesce(carried.peak, 0) AS peak
FROM link_names(:run_id) AS named
LEFT JOIN carried USING (link)
ORDER BY to_node ASC NULLS FIRST, node ASC, port ASC;
