-- The user's stored runs whose logs may be these, or the start of these, the likeliest first. With
-- a name, only those that were loaded under that name count.
SELECT
    (stored).run_id,
    (stored).name,
    (stored).uid,
    (stored).logs,
    (stored).log_bytes,
    (stored).skipped_lines,
    (stored).parse_options ->> 'tz' AS zone,
    (stored).notes ? 'reduced' AS is_reduced,
    is_proven,
    (stored).is_provisional
    OR is_newer_parser(:parser_version, (stored).parser_version)
    OR coalesce((stored).info ->> 'format_id' != :format_id, FALSE) AS is_stale
-- The collation of session_user would pass to the other arguments, and rule out their indexes.
FROM possible_copies(
    session_user COLLATE "default", :uid, :system, :known_as::text[], :own_source, NULL
)
WHERE
    (:given_name IS NULL OR :given_name IN ((stored).given_name, (stored).name))
    AND (is_proven OR (stored).uid = :uid OR NOT (stored).uid = any((stored).known_as))
ORDER BY
    is_proven DESC,
    (stored).given_name IS NOT DISTINCT FROM :given_name DESC,
    (stored).logs IS NOT DISTINCT FROM :logs DESC,
    (stored).source IS NOT DISTINCT FROM :own_source DESC,
    (stored).run_id DESC
LIMIT 4;
