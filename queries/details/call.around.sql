-- ---
-- title: Around it
-- description: Its callers, and the ten calls entered before and after it, cut to that stretch.
-- params:
--   run_id: {type: run}
--   name: {type: text}
-- columns:
--   call: {link: call}
-- chart: {type: flame, flag: is_the_call}
-- ---
WITH around AS MATERIALIZED (
    SELECT * FROM calls_around(
        :run_id, (call_named(:run_id, :'name')).worker_id, (call_named(:run_id, :'name')).ordinal
    )
),

clipped AS (
    SELECT
        *,
        greatest(start_ns, min(start_ns) FILTER (WHERE part != 'stack') OVER ()) AS from_ns,
        least(
            start_ns + inclusive_ns,
            max(start_ns + coalesce(inclusive_ns, 0)) FILTER (WHERE part != 'stack') OVER ()
        ) AS to_ns
    FROM around
)

SELECT
    substring(:'name', '^.*#') || ordinal AS call,
    function,
    depth,
    seconds(from_ns - (SELECT origin_ns FROM run WHERE run_id = :run_id)) AS start_s,
    seconds(to_ns - from_ns) AS span_s,
    seconds(inclusive_ns) AS inclusive_s,
    seconds(exclusive_ns) AS exclusive_s,
    part = 'call' AS is_the_call
FROM clipped
ORDER BY ordinal;
