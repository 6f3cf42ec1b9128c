-- Adds a run's own row, as NAME or else the first of NAME-2, NAME-3... that is free.
INSERT INTO run (
    run_id, owner, name, system, state, uid, given_name, source, log_bytes, events, skipped_lines
)
WITH taken AS (
    SELECT name FROM run
    WHERE owner = session_user AND starts_with(name, :name)
),

candidate AS (
    SELECT
        number,
        :name || CASE WHEN number > 1 THEN '-' || number ELSE '' END AS name
    FROM generate_series(1, (SELECT count(*) + 1 FROM taken)) AS number
)

SELECT
    :run_id,
    session_user,
    name,
    :system,
    'incomplete',
    :uid,
    :given_name,
    :source,
    :log_bytes,
    :events,
    :skipped_lines
FROM candidate
WHERE name NOT IN (SELECT name FROM taken)
ORDER BY number
LIMIT 1
RETURNING name;
