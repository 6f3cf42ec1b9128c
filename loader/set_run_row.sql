UPDATE run
SET
    origin_ns = (:row ->> 'origin_ns')::bigint,
    started_at = (:row ->> 'started_at')::timestamptz,
    makespan_s = (:row ->> 'makespan_s')::double precision,
    info = :row -> 'info',
    events = coalesce((:row ->> 'events')::integer, events),
    notes = :row -> 'notes',
    child_uids = (:row ->> 'child_uids')::text[],
    state = :row ->> 'state',
    outcome = :row ->> 'outcome',
    derived_by = coalesce(:derived_by, derived_by)
WHERE run_id = :run_id;
