-- The runs that were live at a path when it was last loaded from, if they are the user's.
WITH there AS MATERIALIZED (
    SELECT * FROM run WHERE source = :own_source
)

SELECT
    run_id,
    name
FROM there
WHERE state = 'live' AND owner = session_user;
