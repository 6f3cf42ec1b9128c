-- The levels of a built-in report, in the form of line.sql. A bin's rows are the changes in it, or
-- 1 if they are all at one instant.
--
-- The source has a row for each change: `series_id` (a worker's, or 0), `y` (from 1), `x` and
-- `delta`. A bin's last level and its mean follow from sums of those. Only its extremes need them
-- in order, so only the changes in view are sorted, and by one integer.
WITH grain AS MATERIALIZED (
    SELECT
        low,
        span,
        span / greatest(10, least(
            CASE WHEN attempts > 1000 THEN :view_width / 2 END,
            40000 / (1 + {{count}}) / greatest(1, CASE WHEN {{has_series}} THEN workers END)
        )) AS width
    FROM (
        SELECT
            attempts,
            workers,
            coalesce(:view_from, 0) AS low,
            greatest(1e-9, coalesce(:view_to, makespan_s) - coalesce(:view_from, 0)) AS span
        FROM run INNER JOIN run_summary USING (run_id)
        WHERE run_id = :run_id
    ) AS extent
),

-- A line is one y of one series.
change AS NOT MATERIALIZED (
    SELECT
        x,
        delta::float8,
        coalesce(series_id, 0)::bigint * {{count}} + y - 1 AS line
    FROM ({{source}}) AS source
),

outside AS MATERIALIZED (
    SELECT
        line,
        coalesce(x > :view_to, FALSE) AS is_after,
        min(x) AS first_x,
        max(x) AS last_x,
        count(*) AS row_count,
        sum(delta) AS net
    FROM change
    WHERE coalesce(:view_from, :view_to) IS NOT NULL AND (x < :view_from OR x > :view_to)
    GROUP BY line, is_after, NULL::xid -- as in line.sql
),

-- Of what lies after the range, only a series' first instant counts towards its levels.
next AS MATERIALIZED (
    SELECT
        line / {{count}} AS series_id,
        min(first_x) AS x
    FROM outside
    WHERE is_after
    GROUP BY series_id
),

-- One sum runs through all the lines. Changes less than 2^-35 of the range apart are one instant.
instant AS (
    SELECT
        x,
        delta,
        place >> 37 AS line,
        sum(delta) OVER (ORDER BY place) AS so_far
    FROM (
        SELECT
            x,
            delta,
            (line << 37) + (34359738368 * least(
                3, greatest(0, 1 + (x - (SELECT low FROM grain)) / (SELECT span FROM grain))
            ))::bigint AS place
        FROM change
        WHERE
            x BETWEEN coalesce(:view_from, '-infinity')
            AND coalesce((SELECT max(x) FROM next), :view_to, 'infinity')
            AND (x <= coalesce(:view_to, x) OR row(line / {{count}}, x) IN (SELECT * FROM next))
    ) AS placed
),

part AS (
    SELECT
        line,
        CASE
            WHEN x > :view_to THEN 'infinity'
            ELSE floor((x - (SELECT low FROM grain)) / (SELECT width FROM grain))
        END AS key,
        min(x) AS first_x,
        max(x) AS last_x,
        count(*) AS row_count,
        sum(delta) AS net,
        sum(delta * x) AS moment,
        min(so_far) AS least_so_far,
        max(so_far) AS most_so_far
    FROM instant
    GROUP BY line, 2, NULL::xid -- noqa: L054
),

-- The extremes and the mean are told from the level at the bin's end.
told AS (
    SELECT
        line,
        key,
        first_x,
        last_x,
        net,
        CASE WHEN key < 'infinity' THEN row_count ELSE 0 END AS row_count,
        least_so_far - sum(net) OVER so_far AS below,
        most_so_far - sum(net) OVER so_far AS above,
        CASE WHEN key < 'infinity' THEN
            (SELECT low FROM grain) * net / (SELECT width FROM grain) + key * net
            - moment / (SELECT width FROM grain)
        END AS to_mean
    FROM part
    WINDOW so_far AS (ORDER BY line, key ROWS UNBOUNDED PRECEDING)
    UNION ALL
    SELECT
        line,
        CASE WHEN is_after THEN 'infinity'::float8 ELSE '-infinity' END,
        first_x,
        last_x,
        CASE WHEN is_after THEN 0 ELSE net END,
        row_count,
        0,
        0,
        0
    FROM outside
),

summed AS (
    SELECT
        coalesce(sum(sum(net) FILTER (WHERE line % {{count}} + 1 = {{n}})) OVER so_far, 0) AS last{{n}},
        coalesce(min(below) FILTER (WHERE line % {{count}} + 1 = {{n}}), 0) AS below{{n}},
        coalesce(max(above) FILTER (WHERE line % {{count}} + 1 = {{n}}), 0) AS above{{n}},
        coalesce(sum(to_mean) FILTER (WHERE line % {{count}} + 1 = {{n}}), 0) AS to_mean{{n}},
        line / {{count}} AS series_id,
        key,
        min(first_x) AS first_x,
        max(last_x) AS last_x,
        CASE WHEN min(first_x) = max(last_x) THEN 1 ELSE sum(row_count) END AS row_count
    FROM told
    GROUP BY line / {{count}}, key
    WINDOW so_far AS (PARTITION BY line / {{count}} ORDER BY key ROWS UNBOUNDED PRECEDING)
),

drawn AS MATERIALIZED (
    SELECT
        series_id,
        sum(row_count) AS row_count,
        sum(row_count) FILTER (WHERE abs(key) < 'infinity') AS in_view,
        bool_or(row_count > 1 AND abs(key) < 'infinity') AS is_binned,
        array_agg(
            ARRAY[first_x, last_x, row_count]
            || ARRAY[last{{n}} + below{{n}}, last{{n}} + above{{n}}, last{{n}}, round(1e6 * (last{{n}} + to_mean{{n}})) / 1e6] -- noqa: L016
            ORDER BY key
        ) AS bins
    FROM summed
    GROUP BY series_id
)

SELECT json_build_object(
    'total', coalesce(sum(row_count), 0),
    'in_view', coalesce(sum(in_view), 0),
    'bin_width', CASE WHEN bool_or(is_binned) THEN (SELECT width FROM grain) END,
    'series', coalesce(json_agg(json_build_object('name', name, 'bins', bins) ORDER BY name), '[]')
)
FROM drawn
LEFT JOIN worker ON worker.run_id = :run_id AND drawn.series_id = worker.worker_id
