UPDATE run
SET
    uid = :uid,
    known_as = :known_as::text[],
    is_provisional = FALSE,
    system = :system,
    source = :source,
    logs = :logs,
    log_bytes = :log_bytes,
    events = :events,
    skipped_lines = :skipped_lines,
    parser = :parser,
    parser_version = :parser_version,
    parse_options = jsonb_strip_nulls(jsonb_build_object('tz', :zone, 'keep', :keep)),
    loaded_at = now()
WHERE run_id = :run_id;
