INSERT INTO run (
    run_id, owner, name, system, state, uid, given_name, source, log_bytes, events, skipped_lines
)
VALUES (
    :run_id, session_user, free_run_name(session_user, :name), :system, 'incomplete', :uid,
    :given_name, :source, :log_bytes, :events, :skipped_lines
)
RETURNING name;
