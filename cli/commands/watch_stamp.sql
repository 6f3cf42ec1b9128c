-- For the runs in :ids, a list with spaces: a text that changes when they do, and whether any is
-- live.
SELECT
    string_agg(run.run_id || ' ' || xmin, ' ' ORDER BY run.run_id),
    bool_or(state = 'live')
FROM run
WHERE run_id IN (
    SELECT unnest(run_family(id::integer)) FROM string_to_table(trim(:ids), ' ') AS id
);
