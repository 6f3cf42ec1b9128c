-- The runs whose entities other SQL derived, as far as this user may rebuild them; or with :run_id,
-- that one if it is such. None if the warehouse's SQL is another build's.
SELECT
    run_id,
    name
FROM run
WHERE
    (derived_by < :derived_by OR derived_by > :derived_by)
    AND (:run_id IS NULL OR run_id = :run_id)
    AND (SELECT code = :code FROM warehouse)
    AND (SELECT current_setting('default_transaction_read_only') = 'off')
    AND (SELECT NOT pg_is_in_recovery())
    AND (SELECT has_table_privilege('run', 'INSERT'))
    AND (owner = session_user OR (SELECT owns_tables(session_user)))
ORDER BY run_id DESC;
