-- A run's events in order. Each attr or pair is TYPE, LENGTH:KEY and LENGTH:VALUE, run together.
SELECT
    name,
    kind,
    time_ns,
    dur_ns,
    seq,
    ref,
    value,
    task,
    worker,
    data,
    peer,
    file,
    line,
    (
        SELECT string_agg(
                CASE jsonb_typeof(attr.value) WHEN 'number' THEN 'n' ELSE 't' END
                || octet_length(attr.key) || ':' || attr.key
                || octet_length(attr.value #>> '{}') || ':' || (attr.value #>> '{}'),
                ''
            )
        FROM jsonb_each(attrs) AS attr
    ) AS attrs,
    CASE WHEN pairs IS NOT NULL THEN (
        SELECT coalesce(
                string_agg(
                    't' || octet_length(pair.key) || ':' || pair.key
                    || octet_length(pair.value) || ':' || pair.value,
                    ''
                ),
                ''
            )
        FROM jsonb_each_text(pairs) AS pair
        ) END AS pairs,
    path
FROM event
WHERE run_id = :run_id
ORDER BY id;
