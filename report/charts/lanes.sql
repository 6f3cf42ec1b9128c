-- For a report with the columns of activity_graph. Bars are [lane, from, to, edges, activity,
-- operator, path share, CP, worker], and arrows [lane, receiver, from, to, activity, path share,
-- CP]. Where there are too many, short neighbours become one bar with the name of the longest and
-- the highest path share, and only the most critical messages are kept.
WITH listed AS MATERIALIZED (
    SELECT
        edge,
        worker,
        lane,
        receiver,
        activity,
        operator,
        start_s,
        duration_s,
        path_share,
        cp,
        start_s + duration_s AS end_s
    FROM ({{report}}) AS report
),

visible AS NOT MATERIALIZED (
    SELECT * FROM listed
    WHERE end_s >= coalesce(:view_from, '-infinity') AND start_s <= coalesce(:view_to, 'infinity')
),

lane AS MATERIALIZED (
    SELECT DISTINCT unnest(ARRAY[lane, receiver]) AS name
    FROM (SELECT
        lane,
        receiver
        FROM listed GROUP BY lane, receiver, NULL::xid) AS linked
),

grain AS MATERIALIZED (
    SELECT
        count(*) FILTER (WHERE receiver IS NULL) AS activities,
        count(DISTINCT edge) FILTER (WHERE receiver IS NOT NULL) AS messages,
        CASE WHEN count(*) FILTER (WHERE receiver IS NULL) > 5000 THEN
            nullif(coalesce(:view_to, max(end_s)) - coalesce(:view_from, min(start_s)), 0)
            / greatest(10, least(:view_width / 3, 6000 / (SELECT count(*) FROM lane)))
        END AS width
    FROM visible
),

bar AS (
    SELECT
        json_build_array(
            lane, min(start_s), max(end_s), count(*),
            (array_agg(activity))[array_position(array_agg(duration_s), max(duration_s))],
            CASE WHEN min(operator) = max(operator) THEN min(operator) END,
            max(path_share), sum(cp), min(worker)
        ) AS fields,
        min(start_s) AS start_s
    FROM visible
    WHERE receiver IS NULL
    GROUP BY
        lane,
        floor(start_s / (SELECT width FROM grain)),
        CASE WHEN duration_s > (SELECT coalesce(width, -1) FROM grain) THEN start_s END,
        NULL::xid -- as in line.sql
)

SELECT json_build_object(
    'total', (SELECT count(*) FROM listed),
    'activities', activities,
    'messages', messages,
    'lanes', array(SELECT name FROM lane WHERE name IS NOT NULL),
    'bars', array(SELECT fields FROM bar ORDER BY start_s),
    'arrows', array(
        SELECT json_build_array(
            lane, receiver, min(start_s), max(end_s), activity, max(path_share), max(cp)
        )
        FROM listed
        WHERE edge IN (
            SELECT edge FROM visible WHERE receiver IS NOT NULL
            GROUP BY edge ORDER BY max(cp) DESC NULLS LAST, edge LIMIT 1000
        )
        GROUP BY edge, lane, receiver, activity
    )
)
FROM grain
