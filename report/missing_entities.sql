-- Those of :needs, a list with commas, in which a run has no rows; and notes that may say why.
SELECT
    (
        SELECT string_agg(need, ' and ')
        FROM string_to_table(:needs, ',') AS need
        WHERE need != all(run_summary.entities)
    ) AS missing,
    (SELECT string_agg(value, '; ') FROM jsonb_each_text(run.notes)) AS notes
FROM run
INNER JOIN run_summary USING (run_id)
WHERE run_id = :run_id;
