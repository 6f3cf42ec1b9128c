-- How many of an earlier backup's runs, given as :rows, this warehouse lacks or has less of. If the
-- backup was made from this warehouse, the missing ones were removed on purpose, and none counts.
-- That shows in a run that both have from the very same load.
WITH earlier AS (
    SELECT
        row_number() OVER () AS number,
        uid,
        name,
        events,
        log_bytes,
        loaded_at
    FROM jsonb_to_recordset(:rows) AS backed_up (
        uid text, name text, events integer, log_bytes bigint, loaded_at timestamptz
    )
),

stored AS (
    SELECT
        -- A warehouse whose upgrade has failed may not have the column known_as.
        jsonb_array_elements_text(to_jsonb(uid) || coalesce(to_jsonb(run) -> 'known_as', '[]'))
        AS uid,
        events,
        log_bytes,
        loaded_at
    FROM run
),

matched AS (
    SELECT
        bool_or(stored.loaded_at = earlier.loaded_at) AS is_same_load,
        bool_or(stored.events >= earlier.events OR stored.log_bytes >= earlier.log_bytes) AS is_held
    FROM earlier
    LEFT JOIN stored USING (uid)
    GROUP BY earlier.number
)

SELECT CASE
    WHEN bool_or(is_same_load) THEN 0
    ELSE count(*) FILTER (WHERE is_held IS NOT TRUE)
    END AS lost
FROM matched;
