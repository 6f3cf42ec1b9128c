-- Whether logs are of a run that is stored, and which of two accounts of a run is the fuller.
-- docs/guides/usage.md states the rule. An account is a row of `run` with its tuples and entities.

-- The stored runs that some logs may be an account of.
--
-- Arguments:
--   of_owner: Who is loading the logs.
--   of_uid: The uid that the parser gave them.
--   of_system: Their system.
--   of_known_as: The uids that prove their run.
--   of_source: Their path.
--   of_start: When their run started, if that is known yet.
--
-- Columns:
--   stored: The row of a stored run.
--   is_proven: Whether it shares a unique id with the logs.
CREATE FUNCTION possible_copies(
    of_owner text, of_uid text, of_system text, of_known_as text[], of_source text,
    of_start timestamptz
)
RETURNS TABLE (stored run, is_proven boolean)
LANGUAGE sql STABLE PARALLEL RESTRICTED
BEGIN ATOMIC
    -- Each branch has an index. A filter on the owner inside them would read all the owner's runs.
    WITH found AS MATERIALIZED (
        SELECT
            run AS stored,
            of_uid = any(known_as || of_known_as) AS is_proven
        FROM run WHERE uid = of_uid AND system = of_system
        UNION ALL
        SELECT
            run,
            TRUE
        FROM run WHERE uid = any(of_known_as) AND uid != of_uid
        UNION ALL
        SELECT
            run,
            TRUE
        FROM run WHERE known_as @> ARRAY[of_uid] AND uid != of_uid
        UNION ALL
        SELECT
            run,
            FALSE
        FROM run WHERE source = of_source
        UNION ALL
        SELECT
            run,
            FALSE
        FROM run WHERE started_at = of_start AND system = of_system
    )

    SELECT DISTINCT ON ((stored).run_id)
        stored,
        is_proven
    FROM found
    WHERE (stored).owner = of_owner
    ORDER BY (stored).run_id ASC, is_proven DESC;
END;

-- Compares two values of `run.parser_version`. Another build of one version is newer.
--
-- Arguments:
--   newer: The version that may be the newer.
--   older: The version to hold it against.
CREATE FUNCTION is_newer_parser(newer text, older text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN newer IS NOT NULL AND (
    older IS NULL
    OR newer != older AND string_to_array(split_part(newer, ' ', 1), '.')::integer[]
    >= string_to_array(split_part(older, ' ', 1), '.')::integer[]
);
