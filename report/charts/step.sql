-- The levels of a built-in report, in the form of line.sql. A bin's rows are the changes in it, or
-- 1 if they are all at one instant.
--
-- The source has a row for each stay: `series_id` (a worker's, or 0), `y` (from 1), `from_s`,
-- `to_s` if it ends, and the `amount` that it adds to its level, or null where stays are counted.
WITH stored AS NOT MATERIALIZED (
    SELECT * FROM drawn_level
    WHERE
        run_id = :run_id AND chart = {{name}}
        AND (SELECT coalesce(:view_from, :view_to) IS NULL)
),

-- Where bins are stored, each that is drawn is a whole number of those.
grain AS MATERIALIZED (
    SELECT
        low,
        stored_width,
        coalesce(greatest(1, round(wanted / stored_width)) * stored_width, wanted) AS width
    FROM (
        SELECT
            coalesce(:view_from, 0) AS low,
            (SELECT width FROM stored LIMIT 1) AS stored_width,
            greatest(1e-9, coalesce(:view_to, makespan_s) - coalesce(:view_from, 0))
            / greatest(10, least(
                CASE WHEN attempts > 1000 THEN :view_width / 2 END,
                40000 / (1 + {{count}}) / greatest(1, CASE WHEN {{has_series}} THEN workers END)
            )) AS wanted
        FROM run INNER JOIN run_summary USING (run_id)
        WHERE run_id = :run_id
    ) AS extent
),

-- A line is one y of one series. Of what is out of view, it keeps only the level that it enters at.
line AS MATERIALIZED (
    SELECT
        series_id,
        y,
        array_agg(from_s) FILTER (WHERE rises_in_view) AS rises,
        array_agg(to_s) FILTER (WHERE falls_in_view) AS falls,
        array_agg(amount) FILTER (WHERE rises_in_view AND amount IS NOT NULL)
        || array_agg(-amount) FILTER (WHERE falls_in_view AND amount IS NOT NULL) AS amounts,
        sum(coalesce(amount, 1)) FILTER (
            WHERE from_s < :view_from AND (to_s < :view_from) IS NOT TRUE
        ) AS entering,
        max(CASE WHEN to_s < :view_from THEN to_s ELSE from_s END) FILTER (
            WHERE from_s < :view_from
        ) AS since_s
    FROM (
        SELECT
            *,
            (from_s BETWEEN :view_from AND :view_to) IS NOT FALSE AS rises_in_view,
            to_s IS NOT NULL AND (to_s BETWEEN :view_from AND :view_to) IS NOT FALSE
            AS falls_in_view
        FROM ({{source}}) AS source
        WHERE from_s IS NOT NULL AND (SELECT stored_width IS NULL FROM grain)
    ) AS stay
    GROUP BY series_id, y, NULL::xid -- as in line.sql
),

binned AS (
    SELECT
        series_id,
        y,
        of_line.*
    FROM line
    CROSS JOIN level_bins(rises, falls, amounts, (SELECT low FROM grain), (SELECT width FROM grain))
        AS of_line
    UNION ALL
    SELECT
        series_id,
        y,
        floor(bin * width / (SELECT grain.width FROM grain)) AS merged_bin,
        min(first_x),
        max(last_x),
        sum(changes)::bigint,
        sum(net),
        sum(moment),
        min(lowest),
        max(highest)
    FROM stored
    GROUP BY series_id, y, merged_bin
),

-- The extremes and the mean are told from the level at the bin's end.
told AS (
    SELECT
        series_id,
        y,
        bin AS key,
        first_x,
        last_x,
        net,
        changes AS row_count,
        lowest - sum(net) OVER so_far AS below,
        highest - sum(net) OVER so_far AS above,
        ((SELECT low FROM grain) * net - moment) / (SELECT width FROM grain) + bin * net AS to_mean
    FROM binned
    WINDOW so_far AS (PARTITION BY series_id, y ORDER BY bin ROWS UNBOUNDED PRECEDING)
    UNION ALL
    -- A line whose changes all follow the view is still drawn, at 0.
    SELECT
        series_id,
        y,
        '-infinity',
        coalesce(since_s, least(0, :view_from)),
        coalesce(since_s, least(0, :view_from)),
        coalesce(entering, 0),
        1,
        0,
        0,
        0
    FROM line
    WHERE since_s IS NOT NULL OR rises IS NULL
),

summed AS (
    SELECT
        coalesce(sum(sum(net) FILTER (WHERE y = {{n}})) OVER so_far, 0) AS last{{n}},
        coalesce(min(below) FILTER (WHERE y = {{n}}), 0) AS below{{n}},
        coalesce(max(above) FILTER (WHERE y = {{n}}), 0) AS above{{n}},
        coalesce(sum(to_mean) FILTER (WHERE y = {{n}}), 0) AS to_mean{{n}},
        series_id,
        key,
        min(first_x) AS first_x,
        max(last_x) AS last_x,
        CASE WHEN min(first_x) = max(last_x) THEN 1 ELSE sum(row_count) END AS row_count
    FROM told
    GROUP BY series_id, key
    WINDOW so_far AS (PARTITION BY series_id ORDER BY key ROWS UNBOUNDED PRECEDING)
),

drawn AS MATERIALIZED (
    SELECT
        series_id,
        sum(row_count) AS row_count,
        sum(row_count) FILTER (WHERE key > '-infinity') AS in_view,
        bool_or(row_count > 1 AND key > '-infinity') AS is_binned,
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
