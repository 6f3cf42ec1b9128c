-- Adds the row of a run from a backup, unless the run is there. Gives its id, its name and whether
-- it is new. The runs of the backup's maker become the user's, and others keep their owners.
WITH given AS MATERIALIZED (
    SELECT *, CASE WHEN owner = :maker THEN session_user ELSE owner END AS new_owner
    FROM jsonb_populate_record(NULL::run, :row)
),

stored AS MATERIALIZED (
    SELECT run.run_id, run.name FROM run, given
    WHERE
        run.owner = new_owner AND run.uid = given.uid AND run.system = given.system
        AND run.given_name IS NOT DISTINCT FROM given.given_name
    LIMIT 1
),

added AS (
    INSERT INTO run (
        run_id, owner, name, system, state, uid, is_provisional, given_name, source, log_bytes,
        events, skipped_lines, tags, loaded_at
    )
    SELECT
        CASE WHEN :keeps_ids THEN setval('run_id_seq', run_id) ELSE nextval('run_id_seq') END,
        new_owner, free_run_name(new_owner, name), system, state, uid, is_provisional, given_name,
        source, log_bytes, events, skipped_lines, tags, loaded_at
    FROM given
    WHERE NOT EXISTS (SELECT FROM stored)
    RETURNING run_id, name
)

SELECT *, TRUE FROM added
UNION ALL
SELECT *, FALSE FROM stored;
