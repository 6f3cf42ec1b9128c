-- For --with-tags: each tag of the runs :ids, by column. The run 0 has those on which all agree.
WITH chosen AS (
    SELECT
        run_id,
        tags
    FROM run WHERE :ids IS NULL OR run_id = any(:ids::integer[])
),

cell AS (
    SELECT
        'tag_' || key AS name,
        bool_and(jsonb_typeof(value) = 'number') OVER (PARTITION BY key) AS is_numeric,
        run_id,
        value #>> '{}' AS value
    FROM chosen, jsonb_each(tags)
)

SELECT * FROM cell
UNION ALL
SELECT
    name,
    is_numeric,
    0,
    min(value)
FROM cell
GROUP BY name, is_numeric
HAVING count(*) = (SELECT count(*) FROM chosen) AND min(value) = max(value)
ORDER BY name;
