-- The user's earlier copy of a run. With a name, only one that was loaded under that name counts.
SELECT
    run_id,
    name,
    log_bytes,
    skipped_lines
FROM run
WHERE
    uid = :uid AND system = :system AND owner = session_user
    AND (:given_name IS NULL OR :given_name IN (given_name, name))
ORDER BY given_name IS NOT DISTINCT FROM :given_name DESC, run_id ASC
LIMIT 1;
