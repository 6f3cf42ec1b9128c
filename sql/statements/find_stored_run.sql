-- The user's earlier copy of a run. With a name, only one that was loaded under that name counts.
-- A young log may not show its identity yet, so one that lies in the same place may be it.
SELECT
    run_id,
    name,
    log_bytes,
    skipped_lines,
    uid,
    is_provisional,
    notes ? 'reduced' AS is_reduced,
    info ->> 'format_id' AS format_id
FROM run
WHERE
    (
        (uid = :uid AND system = :system)
        OR (source = :source AND (is_provisional OR log_bytes < :young_bytes))
    )
    AND owner = session_user
    AND (:given_name IS NULL OR :given_name IN (given_name, name))
ORDER BY
    uid = :uid DESC,
    given_name IS NOT DISTINCT FROM :given_name DESC,
    CASE WHEN uid = :uid THEN run_id ELSE -run_id END ASC
LIMIT 1;
