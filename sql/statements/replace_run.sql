UPDATE run
SET
    uid = :uid,
    is_provisional = FALSE,
    system = :system,
    source = :source,
    log_bytes = :log_bytes,
    events = :events,
    skipped_lines = :skipped_lines,
    loaded_at = now()
WHERE run_id = :run_id
RETURNING name;
