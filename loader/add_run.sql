-- A newcomer's row. It gets its name later, once it is known to be a run of its own.
INSERT INTO run (
    run_id, owner, name, system, state, uid, known_as, given_name, source, logs, log_bytes, events,
    skipped_lines, parser, parser_version, parse_options
)
VALUES (
    :run_id, session_user, gen_random_uuid(), :system, 'incomplete', :uid, :known_as::text[],
    :given_name, :source, :logs, :log_bytes, :events, :skipped_lines, :parser, :parser_version,
    jsonb_strip_nulls(jsonb_build_object('tz', :zone, 'keep', :keep))
);
