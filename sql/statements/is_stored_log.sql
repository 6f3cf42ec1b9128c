-- Whether an absolute path is that of a log from which some run was loaded.
SELECT EXISTS (
    SELECT FROM run
    WHERE
        source = :path
        OR (starts_with(:path, source || '/') AND logs ? substr(:path, length(source) + 2))
) AS is_stored;
