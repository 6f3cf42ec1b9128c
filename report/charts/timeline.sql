-- For a report with the columns of task_execution_details. Where there are too many attempts,
-- short neighbours in a lane become one bar, if they went the same way. The longest never do.
-- Such a bar has the sums of its attempts' three phases. Each ends with whether it is on the
-- critical path.
WITH listed AS MATERIALIZED (
    SELECT
        is_attempt::integer AS attempts,
        *
    FROM ({{timeline_rows}}) AS own
    WHERE NOT :is_summarized
    UNION ALL
    SELECT
        attempts,
        is_attempt,
        is_critical,
        lane,
        try,
        cores,
        from_s,
        start_s,
        end_s,
        execution_s,
        until_s,
        worker,
        task,
        category,
        role,
        outcome,
        reason
    FROM timeline_between(
        :run_id, coalesce(:view_from, '-infinity'), coalesce(:view_to, 'infinity')
    )
    WHERE :is_summarized
),

visible AS NOT MATERIALIZED (
    SELECT * FROM listed
    WHERE
        is_attempt
        AND until_s >= coalesce(:view_from, '-infinity')
        AND from_s <= coalesce(:view_to, 'infinity')
),

band AS MATERIALIZED (
    SELECT
        worker,
        coalesce(max(lane), 1) AS lanes,
        min(from_s) FILTER (WHERE NOT is_attempt) AS from_s,
        max(until_s) FILTER (WHERE NOT is_attempt) AS to_s,
        max(outcome) FILTER (WHERE NOT is_attempt) AS reason,
        max(cores) FILTER (WHERE NOT is_attempt) AS cores
    FROM listed
    GROUP BY worker
),

-- The width is null if every attempt fits.
grain AS MATERIALIZED (
    SELECT
        count(*) AS in_view,
        CASE WHEN count(*) > 5000 THEN
            nullif(coalesce(:view_to, max(until_s)) - coalesce(:view_from, min(from_s)), 0)
            / greatest(10, least(:view_width / 2, 6000 / (SELECT sum(lanes) FROM band)))
        END AS width,
        (SELECT until_s - from_s FROM visible ORDER BY until_s - from_s DESC OFFSET 200 LIMIT 1)
        AS long_s
    FROM visible
),

bar AS (
    SELECT
        worker,
        lane,
        min(from_s) AS from_s,
        json_build_array(
            worker, lane, min(from_s), min(start_s), max(end_s), max(until_s), count(*),
            outcome, reason, role = 'recovery',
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
        worker, lane, outcome, reason, role = 'recovery', is_critical,
        floor(from_s / (SELECT width FROM grain)),
        CASE
            WHEN until_s - from_s
                > (SELECT coalesce(least(width, long_s + 0 * width), -1) FROM grain)
                THEN task || ' ' || try
        END,
        NULL::xid -- as in line.sql
)

SELECT json_build_object(
    'total', (SELECT coalesce(sum(attempts), 0) FROM listed),
    'in_view', in_view,
    'bin_width', width,
    'workers', array(SELECT to_json(band) FROM band ORDER BY from_s, worker),
    'bars', array(SELECT fields FROM bar ORDER BY worker, lane, from_s)
)
FROM grain
