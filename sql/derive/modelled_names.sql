-- ---
-- needs: [derive/attempt, derive/task, derive/worker, lib/participation/layout]
-- ---

-- Adds to a run's dictionary the names that modelled_activities.sql uses.
INSERT INTO ident (run_id, id, name, value)
WITH laid_out AS MATERIALIZED (
    SELECT * FROM laid_out_attempts(:run_id)
),

used (place, name, value) AS (
    SELECT
        0 AS place,
        'lane' AS name,
        'scheduler' AS value
    FROM laid_out
    UNION
    SELECT
        min(ordinal) AS place,
        'lane' AS name,
        lane AS value
    FROM laid_out
    GROUP BY lane
    UNION
    SELECT
        0 AS place,
        'operator' AS name,
        operator AS value
    FROM laid_out
    UNION
    SELECT
        0 AS place,
        'activity' AS name,
        unnest(ARRAY[
            'Deserialization', 'Buffer', 'Processing', 'Serialization', 'Scheduling', 'Waiting',
            'ControlMessage'
        ]) AS value
    WHERE EXISTS (SELECT FROM laid_out)
)

SELECT
    :run_id AS run_id,
    (SELECT max(id) FROM ident WHERE run_id = :run_id)
    + row_number() OVER (ORDER BY place, name, value) AS id,
    name,
    value
FROM used
WHERE (name, value) NOT IN (
    SELECT
        name,
        value
    FROM ident
    WHERE run_id = :run_id AND name IN ('lane', 'operator', 'activity')
);
