-- `bins` of [from, to, rows], and the same for each of the `series`. A series also has `steps` of
-- [x, the share of its rows up to there], at most 400 in view and two before. The 11 largest series
-- keep their names, and the rest are one.
WITH listed AS MATERIALIZED (
    SELECT
        {{x}} AS x,
        {{series}}::text AS series
    FROM ({{report}}) AS report
),

ranked AS MATERIALIZED (
    SELECT
        series,
        CASE
            WHEN row_number() OVER (ORDER BY count(*) DESC, series ASC) <= 11
                OR count(*) OVER () = 12 THEN series
            ELSE 'others'
        END AS name
    FROM listed
    WHERE x IS NOT NULL
    GROUP BY series
),

point AS MATERIALIZED (
    SELECT
        x,
        name,
        cume_dist() OVER (PARTITION BY name ORDER BY x) AS share,
        (x < :view_from) IS TRUE AS is_before,
        (x < :view_from OR x > :view_to) IS NOT TRUE AS is_visible
    FROM listed
    INNER JOIN ranked ON concat(listed.series) = concat(ranked.series)
        AND (listed.series IS NULL) = (ranked.series IS NULL)
    WHERE x IS NOT NULL
),

extent AS MATERIALIZED (
    SELECT
        count(*) AS in_view,
        min(x) AS low,
        coalesce(nullif(max(x) - min(x), 0) / 40, nullif(abs(min(x)), 0) / 40, 1) AS width
    FROM point
    WHERE is_visible
),

bin AS MATERIALIZED (
    SELECT
        name,
        low + number * width AS from_x,
        low + (number + 1) * width AS to_x,
        row_count
    FROM (
        SELECT
            name,
            least(39, floor((x - (SELECT low FROM extent)) / (SELECT width FROM extent))) AS number,
            count(*) AS row_count
        FROM point
        WHERE is_visible
        GROUP BY name, number
    ) AS counted
    CROSS JOIN extent
),

step AS MATERIALIZED (
    SELECT
        name,
        unnest(ARRAY[min(x), max(x)]) AS x,
        unnest(ARRAY[min(share), max(share)]) AS share
    FROM (
        SELECT
            *,
            ceil(200 * cume_dist() OVER (PARTITION BY name, is_before ORDER BY x)) AS place
        FROM point
        WHERE is_visible OR is_before
    ) AS placed
    GROUP BY name, CASE WHEN is_before THEN 0 ELSE place END
)

SELECT json_build_object(
    'total', (SELECT count(*) FROM listed),
    'in_view', in_view,
    'bins', array(
        SELECT ARRAY[from_x, to_x, sum(row_count)] FROM bin GROUP BY from_x, to_x ORDER BY from_x
    ),
    'series', array(
        SELECT json_build_object(
            'name', name,
            'bins', array(
                SELECT ARRAY[from_x, to_x, row_count] FROM bin
                WHERE bin.name IS NOT DISTINCT FROM named.name ORDER BY from_x
            ),
            'steps', array(
                SELECT DISTINCT ARRAY[x, share] AS corner FROM step
                WHERE step.name IS NOT DISTINCT FROM named.name ORDER BY corner
            )
        )
        FROM (SELECT DISTINCT name FROM ranked) AS named
        ORDER BY name
    )
)
FROM extent
