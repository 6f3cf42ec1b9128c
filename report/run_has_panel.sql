-- Whether a run's page shows a panel. :systems are its dashboard's, with none for all, and :needs
-- are the entities that its query needs.
SELECT (cardinality(:systems::text[]) = 0 OR run.system = any(:systems::text[]))
    AND :needs::text[] <@ run_summary.entities AS is_shown
FROM run
INNER JOIN run_summary USING (run_id)
WHERE run_id = :run_id;
