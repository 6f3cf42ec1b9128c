-- ---
-- title: Actors and their firings
-- description: >
--   One row per actor, with sums over its firings. In a process network a logged firing includes
--   the wait for input, so the bottleneck is the actor with the most time from reads to writes.
-- caption: >
--   The time that each actor spent firing, and of that, the time that it worked between reading and
--   writing. The second tells the bottleneck, since a firing also waits for input.
-- needs: [firing]
-- params:
--   run_id: {type: run, description: The run to report on.}
-- columns:
--   actor: {link: worker, description: Its dotted name.}
--   firings: {description: Those that ended.}
--   duration_s: {unit: seconds, description: From their starts to their ends.}
--   delay_s: {unit: seconds, description: From the end of each to the start of the next.}
--   token_duration_s:
--     unit: seconds
--     description: From the last read to the last write. Null for sources and sinks.
--   token_delay_s: {unit: seconds, description: From a last write to the next last read.}
--   max_duration_s: {unit: seconds, description: The longest firing.}
--   repetitions: {description: Its firings in one iteration. Null where token rates vary.}
--   is_bottleneck: {description: Whether it has the greatest token_duration_s.}
-- chart:
--   type: bar
--   x: actor
--   y: [duration_s, token_duration_s]
--   flag: is_bottleneck
--   y_title: Time
-- ---
WITH summed AS (
    SELECT
        actor_id,
        count(*) FILTER (WHERE end_ns IS NOT NULL OR start_ns IS NULL) AS firings,
        sum(end_ns - start_ns)::bigint AS duration_ns,
        coalesce(sum(delay_ns), 0 * min(start_ns))::bigint AS delay_ns,
        sum(token_duration_ns)::bigint AS token_duration_ns,
        coalesce(sum(token_delay_ns), 0 * min(token_duration_ns))::bigint AS token_delay_ns,
        max(end_ns - start_ns) AS max_duration_ns
    FROM firings(:run_id)
    GROUP BY actor_id
)

SELECT
    worker.name AS actor,
    coalesce(summed.firings, 0) AS firings,
    seconds(summed.duration_ns) AS duration_s,
    seconds(summed.delay_ns) AS delay_s,
    seconds(summed.token_duration_ns) AS token_duration_s,
    seconds(summed.token_delay_ns) AS token_delay_s,
    seconds(summed.max_duration_ns) AS max_duration_s,
    vector.repetitions,
    coalesce(
        summed.token_duration_ns = nullif(max(summed.token_duration_ns) OVER (), 0), FALSE
    ) AS is_bottleneck
FROM worker
LEFT JOIN summed ON worker.worker_id = summed.actor_id
LEFT JOIN repetitions(:run_id) AS vector ON worker.worker_id = vector.actor_id
WHERE worker.run_id = :run_id AND (SELECT has_entity(:run_id, 'firing'))
ORDER BY summed.token_duration_ns DESC NULLS LAST, worker.name ASC;
