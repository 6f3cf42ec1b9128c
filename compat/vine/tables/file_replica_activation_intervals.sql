SELECT
    made.file AS filename,
    copy AS replica_idx,
    worker_entry AS source_worker,
    elapsed((SELECT first_s FROM base), add_s) AS time_stage_in,
    elapsed((SELECT first_s FROM base), drop_s) AS time_stage_out,
    elapsed(add_s, drop_s) AS time_activation
FROM replica
INNER JOIN file USING (run_id, file_id)
INNER JOIN made ON file.name = made.file
INNER JOIN entry USING (run_id, worker_id)
WHERE run_id = :run_id
ORDER BY file.name, copy;
