-- Points a run to its parent, and its sub-workflows to it, whichever was loaded first.
-- Of several copies of the parent, a sub-workflow takes the one under whose name it stands.
-- IS NOT DISTINCT FROM keeps the planner from the index on the owner, which has all their runs.
WITH this_run AS (
    SELECT
        run_id,
        owner,
        child_uids
    FROM run
    WHERE run_id = :run_id
),

child AS MATERIALIZED (
    SELECT
        run_id,
        owner,
        uid,
        name,
        info ->> 'uid_scope' AS uid_scope
    FROM run
    WHERE
        run_id = :run_id
        OR (
            uid = any((SELECT child_uids FROM this_run)::text[])
            AND owner IS NOT DISTINCT FROM (SELECT owner FROM this_run)
        )
),

link AS MATERIALIZED (
    SELECT
        child.run_id,
        (
            SELECT parent.run_id
            FROM run AS parent
            WHERE
                parent.child_uids @> ARRAY[child.uid] AND parent.child_uids IS NOT NULL
                AND parent.owner IS NOT DISTINCT FROM child.owner AND parent.run_id != child.run_id
                AND parent.info ->> 'uid_scope' IS NOT DISTINCT FROM child.uid_scope
            ORDER BY
                starts_with(child.name, parent.name || '/') DESC,
                split_part(child.name, '/', 1) = split_part(parent.name, '/', 1) DESC,
                parent.run_id ASC
            LIMIT 1
        ) AS parent_run_id
    FROM child
)

UPDATE run
SET parent_run_id = (SELECT link.parent_run_id FROM link WHERE link.run_id = run.run_id)
WHERE run_id = any(ARRAY(SELECT run_id FROM link WHERE parent_run_id IS NOT NULL));
