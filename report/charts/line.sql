-- For each series, bins of [first x, last x, rows, and for each y its least, greatest, last and
-- mean]. A step is a level that holds until the next, so its mean is over the whole of the bin's x.
-- All that lies before the range is one bin, and so is all after it, which gives its first y.
-- An xid can be hashed and not sorted: grouping by one keeps the planner from sorting every row.
WITH listed AS NOT MATERIALIZED (
    SELECT
        {{y}} AS y{{n}},
        {{x}} AS x,
        {{series}}::text AS series
    FROM ({{report}}) AS report
),

-- A run's time is known beforehand, so its rows are binned as they come. Others are read twice.
kept AS MATERIALIZED (
    SELECT * FROM listed WHERE NOT {{timed}}
),

point AS (
    SELECT * FROM listed WHERE {{timed}}
    UNION ALL
    SELECT * FROM kept
),

extent AS (
    SELECT
        0 AS low,
        makespan_s AS high,
        5 * attempts AS row_count,
        CASE WHEN {{has_series}} THEN workers ELSE 1 END AS series_count
    FROM run INNER JOIN run_summary USING (run_id)
    WHERE {{timed}} AND run_id = :run_id
    UNION ALL
    SELECT
        min(x),
        max(x),
        count(*),
        count(DISTINCT series)
    FROM kept HAVING NOT {{timed}}
),

grain AS MATERIALIZED (
    SELECT
        coalesce(:view_from, low) AS low,
        nullif(coalesce(:view_to, high) - coalesce(:view_from, low), 0) / greatest(10, least(
            CASE WHEN row_count > 5000 THEN :view_width / 2 END,
            40000 / (1 + {{count}}) / greatest(1, series_count)
        )) AS width
    FROM extent
),

summed AS (
    SELECT
        min(y{{n}}) AS least{{n}},
        max(y{{n}}) AS most{{n}},
        sum(y{{n}}) / count(y{{n}}) AS mean{{n}},
        (array_agg(y{{n}}))[array_position(array_agg(x), CASE WHEN key = 'infinity' THEN min(x) ELSE max(x) END)] AS last{{n}},
        sum(rise{{n}} * waited) FILTER (WHERE abs(key) < 'infinity') AS unheld{{n}},
        series,
        count(*) AS row_count,
        abs(key) < 'infinity' AS is_in_view,
        min(x) AS x,
        max(x) AS last_x
    FROM (
        SELECT
            *,
            CASE WHEN {{is_level}} THEN y{{n}} - lag(y{{n}}, 1, 0::float8) OVER in_order END AS rise{{n}},
            CASE
                WHEN x < :view_from THEN '-infinity'
                WHEN x > :view_to THEN 'infinity'
                ELSE coalesce(floor(place), x)
            END AS key,
            place - floor(place) AS waited -- the share of the bin that has passed
        FROM (
            SELECT
                *,
                (x - (SELECT low FROM grain)) / (SELECT width FROM grain) AS place
            FROM point
            WHERE x IS NOT NULL
        ) AS measured
        WINDOW in_order AS (PARTITION BY series ORDER BY x)
    ) AS placed
    GROUP BY series, key, NULL::xid
),

bin AS MATERIALIZED (
    SELECT
        series,
        row_count,
        is_in_view,
        x,
        ARRAY[x, last_x, row_count]
        || ARRAY[least{{n}}, most{{n}}, last{{n}}, coalesce(last{{n}} - unheld{{n}}, mean{{n}})]
        AS numbers
    FROM summed
)

SELECT json_build_object(
    'total', coalesce(sum(row_count), 0),
    'in_view', coalesce(sum(row_count) FILTER (WHERE is_in_view), 0),
    'bin_width', CASE WHEN bool_or(row_count > 1 AND is_in_view) THEN (SELECT width FROM grain) END,
    'series', array(
        SELECT json_build_object('name', series, 'bins', array_agg(numbers ORDER BY x))
        FROM bin
        GROUP BY series
        ORDER BY series
    )
)
FROM bin
