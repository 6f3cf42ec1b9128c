#include "loader/amend.h"

/* Empty for a run whose derivation adds tuples, of which a ledger knows nothing. */
static bool read_version(Db *db, int32_t run_id, Buffer *version, Error *error)
{
    return db_add_answer(db,
                         "SELECT coalesce(min(extract(EPOCH FROM loaded_at)::text), '') FROM run "
                         "WHERE run_id = :run_id AND NOT info ? 'phases_are_lengths'",
                         PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run_id)}), version, error);
}

bool amend_is_possible(Db *db, Ledger *ledger, int32_t run_id, bool *is_possible, Error *error)
{
    Buffer version = {0};
    bool ok = read_version(db, run_id, &version, error);

    *is_possible = ledger->run_id == run_id && version.length > 0 &&
                   span_equals(buffer_span(&version), ledger->version) &&
                   ledger->last_event_id < INT32_MAX / 2;
    if (!*is_possible)
        ledger_free(ledger);
    buffer_free(&version);
    return ok;
}

bool amend_entities(Db *db, Ledger *ledger, RunSpan *span, Error *error)
{
    LedgerChanges changes = ledger_changes(ledger);
    int64_t keeps_origin = 0;
    const char *touched = sql_array_text(&changes.touched);
    const Param *params =
        PARAMS({"run_id", SQL_INTEGER, INT_TEXT(ledger->run_id)},
               {"events", SQL_TEXT, sql_array_text(&changes.events)},
               {"slots", SQL_TEXT, sql_array_text(&changes.slots)},
               {"idents", SQL_TEXT, sql_array_text(&changes.idents)},
               {"touched", SQL_TEXT, touched}, {"origin_ns", SQL_TEXT, span->origin_ns});
    bool ok =
        db_run(db, "SELECT erase_tuples(:run_id, :events::integer[], :idents::integer[])", params,
               error) &&
        db_run(db, "SELECT count(*) FROM erase_slots(:run_id, :slots::bigint[])", params, error) &&
        derive_span(db, ledger->run_id, ledger->end_ns == NONE ? NULL : INT_TEXT(ledger->end_ns),
                    span, error) &&
        db_ask(db,
               "SELECT coalesce(origin_ns::text, '') = :origin_ns FROM run WHERE run_id = :run_id",
               params, &keeps_origin, error);

    /* Entities have their times from the origin, so if that has moved, all of them are outdated. */
    ok = ok &&
         db_run(db,
                keeps_origin ? "SELECT erase_entities(:run_id, :touched::integer[])"
                             : "SELECT erase_run(:run_id, 'entities')",
                params, error) &&
         derive_entities_of(db, keeps_origin ? touched : NULL, span, error);
    ledger_changes_free(&changes);
    return ok;
}

bool amend_remember(Db *db, Ledger *ledger, int32_t run_id, Error *error)
{
    Buffer version = {0};
    bool ok = read_version(db, run_id, &version, error);

    ledger_commit(ledger);
    ledger->run_id = run_id;
    snprintf(ledger->version, sizeof(ledger->version), "%s", buffer_text(&version));
    buffer_free(&version);
    return ok;
}
