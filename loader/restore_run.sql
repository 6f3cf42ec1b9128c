-- Adds the row of a run from a backup as a newcomer's, unless that very copy is stored. Gives its
-- id, its name, whether it was added, and its system.
-- The runs of the backup's maker become the user's, and
-- others keep their owners.
WITH given AS MATERIALIZED (
    SELECT
        *,
        CASE WHEN owner = :maker THEN session_user ELSE owner END AS new_owner
    FROM jsonb_populate_record(NULL::run, :row)
),

stored AS MATERIALIZED (
    SELECT
        run.run_id,
        run.name
    FROM run, given
    WHERE
        run.uid = given.uid AND run.owner = given.new_owner AND run.loaded_at = given.loaded_at
        AND run.source = given.source AND run.given_name IS NOT DISTINCT FROM given.given_name
    LIMIT 1
),

added AS (
    INSERT INTO run ( -- noqa: PRS
        run_id, owner, name, system, state, uid, known_as, is_provisional, given_name, source, logs,
        log_bytes, events, skipped_lines, parser, parser_version, parse_options, tags, loaded_at
    )
    SELECT
        CASE WHEN :keeps_ids THEN setval('run_id_seq', run_id) ELSE draw_run_id() END,
        new_owner, gen_random_uuid(), system, state, uid, coalesce(known_as, '{}'), is_provisional,
        given_name, source, logs, log_bytes, events, skipped_lines, parser, parser_version,
        coalesce(parse_options, '{}'), tags, loaded_at
    FROM given
    WHERE NOT EXISTS (SELECT FROM stored)
    RETURNING run_id
)

SELECT
    added.run_id,
    given.name,
    TRUE,
    given.system
FROM added, given
UNION ALL
SELECT
    run_id,
    name,
    FALSE,
    NULL
FROM stored;
