-- Where there are too many attempts, short neighbours in a lane become one bar, if they went the
-- same way. The longest never do, nor those of the tasks in :view_marked.
-- Such a bar has the sums of its attempts' three phases. Each ends
-- with whether it is on the critical path.
--
-- The source has a row for each attempt and each worker. If it leaves out attempts that are not in
-- view, a row of neither kind has each worker's `attempts` and its highest `lane`.
WITH listed AS MATERIALIZED (
    SELECT
        *,
        is_attempt AND (until_s >= :view_from AND from_s <= :view_to) IS NOT FALSE AS is_visible
    FROM (
        SELECT
            *,
            coalesce(to_s, (SELECT makespan_s FROM run WHERE run_id = :run_id)) AS until_s
        FROM ({{source}}) AS source
    ) AS ended
),

visible AS NOT MATERIALIZED (
    SELECT * FROM listed WHERE is_visible
),

band AS MATERIALIZED (
    SELECT
        worker,
        coalesce(max(lane), 1) AS lanes,
        min(from_s) FILTER (WHERE NOT is_attempt) AS from_s,
        max(to_s) FILTER (WHERE NOT is_attempt) AS to_s,
        max(outcome) FILTER (WHERE NOT is_attempt) AS reason,
        max(cores) FILTER (WHERE NOT is_attempt) AS cores,
        greatest(max(attempts), count(*) FILTER (WHERE is_attempt)) AS attempts,
        count(*) FILTER (WHERE is_visible) AS in_view,
        min(from_s) FILTER (WHERE is_visible) AS first_s,
        max(until_s) FILTER (WHERE is_visible) AS last_s
    FROM listed
    GROUP BY worker, NULL::xid -- as in line.sql
),

-- The width is null if every attempt fits.
grain AS MATERIALIZED (
    SELECT
        coalesce(sum(attempts), 0) AS total,
        coalesce(sum(in_view), 0) AS in_view,
        CASE WHEN sum(in_view) > 5000 THEN
            nullif(coalesce(:view_to, max(last_s)) - coalesce(:view_from, min(first_s)), 0)
            / greatest(10, least(:view_width / 2, 6000 / sum(lanes)))
        END AS width,
        (SELECT until_s - from_s FROM visible ORDER BY until_s - from_s DESC OFFSET 200 LIMIT 1)
        AS long_s
    FROM band
),

bar AS (
    SELECT
        worker,
        lane,
        min(from_s) AS from_s,
        json_build_array(
            worker, lane, min(from_s), min(start_s), max(end_s), max(until_s), count(*),
            outcome, reason, is_recovery,
            CASE WHEN count(*) = 1 THEN min(task) END,
            CASE WHEN count(*) = 1 THEN min(try) END,
            CASE WHEN min(category) = max(category) THEN min(category) END,
            max(execution_s),
            CASE WHEN count(*) > 1 THEN ARRAY[
                sum(coalesce(start_s, from_s) - from_s),
                sum(coalesce(end_s, until_s) - coalesce(start_s, from_s)),
                sum(until_s - coalesce(end_s, until_s))
                ]::real[] END,
            is_critical
        ) AS fields
    FROM visible
    GROUP BY
        worker, lane, outcome, reason, is_recovery, is_critical,
        floor(from_s / (SELECT width FROM grain)),
        CASE
            WHEN until_s - from_s
                > (SELECT coalesce(least(width, long_s + 0 * width), -1) FROM grain)
                OR :view_marked ? task
                THEN task || ' ' || try
        END,
        NULL::xid
)

SELECT json_build_object(
    'total', total,
    'in_view', in_view,
    'bin_width', width,
    'workers', array(
        SELECT json_build_object(
            'worker', worker, 'lanes', lanes, 'from_s', from_s, 'to_s', to_s, 'reason', reason,
            'cores', cores
        )
        FROM band ORDER BY from_s, worker
    ),
    'bars', array(SELECT fields FROM bar ORDER BY worker, lane, from_s)
)
FROM grain
