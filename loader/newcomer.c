#include "loader/newcomer.h"

bool newcomer_begin(Db *db, Error *error)
{
    return db_run(db, "SAVEPOINT newcomer", NULL, error);
}

bool newcomer_cancel(Db *db, Error *error)
{
    return db_run(db, "RELEASE newcomer", NULL, error);
}

static LoadAction action_for(const Newcomer *newcomer, Span verdict)
{
    if (span_equals(verdict, "other"))
        return LOAD_ADDED;
    if (span_equals(verdict, "fuller") || newcomer->is_forced)
        return LOAD_REPLACED;
    /* Between two that are as full, logs are likely to be the later and a backup the earlier. */
    if (span_equals(verdict, "as full") && newcomer->restored_from == 0)
        return LOAD_REPLACED;
    return span_equals(verdict, "same") ? LOAD_UNCHANGED : LOAD_KEPT;
}

static bool judge(Db *db, Newcomer *newcomer, LoadResult *result, Error *error)
{
    PGresult *found = db_query(
        db, "SELECT * FROM find_stored_copy(:run_id, :shares_source, nullif(:restored_from, 0))",
        PARAMS({"run_id", SQL_INTEGER, INT_TEXT(newcomer->run_id)},
               {"shares_source", SQL_BOOLEAN, newcomer->shares_source ? "t" : "f"},
               {"restored_from", SQL_INTEGER, INT_TEXT(newcomer->restored_from)}),
        error);

    if (found == NULL)
        return false;
    result->action = action_for(newcomer, span_of(db_text(found, 0, 1)));
    result->run_id = result->action == LOAD_ADDED ? newcomer->run_id : (int32_t)db_int(found, 0, 0);
    snprintf(newcomer->stored_zone, sizeof(newcomer->stored_zone), "%s", PQgetvalue(found, 0, 2));
    PQclear(found);
    return true;
}

static bool act(Db *db, const Newcomer *newcomer, const LoadResult *result, Error *error)
{
    const Param *params = PARAMS({"newcomer_id", SQL_INTEGER, INT_TEXT(newcomer->run_id)},
                                 {"run_id", SQL_INTEGER, INT_TEXT(result->run_id)},
                                 {"name", SQL_TEXT, newcomer->name});
    RunSpan span;

    switch (result->action) {
    case LOAD_ADDED:
        return db_run(db, "SELECT name_run(:run_id, :name)", params, error) &&
               complete_run(db, result->run_id, error);
    case LOAD_REPLACED:
        return db_run(db, "SELECT move_run(:newcomer_id, :run_id)", params, error) &&
               derive_entities(db, result->run_id, &span, error) &&
               derive_run_row(db, &span, error) && complete_run(db, result->run_id, error);
    default:
        return db_run(db, "ROLLBACK TO newcomer", NULL, error);
    }
}

bool newcomer_settle(Db *db, Newcomer *newcomer, LoadResult *result, Error *error)
{
    if (!judge(db, newcomer, result, error) || !act(db, newcomer, result, error) ||
        !db_run(db, "RELEASE newcomer", NULL, error))
        return false;

    PGresult *row = db_query(db, "SELECT name FROM run WHERE run_id = :run_id",
                             PARAMS({"run_id", SQL_INTEGER, INT_TEXT(result->run_id)}), error);
    bool is_there = PQntuples(row) > 0;

    if (is_there)
        result->name = xstrdup(db_text(row, 0, 0));
    else if (row != NULL)
        error_set(error, "its stored copy has just been removed; run the command again");
    PQclear(row);
    return is_there;
}
