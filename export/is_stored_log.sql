-- Whether an absolute path is that of a log from which some run was loaded. A warehouse whose
-- upgrade has failed may not have the column `logs`.
SELECT EXISTS(
    SELECT FROM run
    WHERE
        source = :path
        OR (
            starts_with(:path, source || '/')
            AND to_jsonb(run) -> 'logs' ? substr(:path, length(source) + 2)
        )
) AS is_stored;
