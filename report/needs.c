#include "report/needs.h"

#include "base/assets.h"
#include "base/message.h"
#include "base/suggest.h"

/* As in sql/derive/run_summary.sql. */
static const char *const recorded[] = {
    "task",  "attempt",  "worker",  "edge",        "file",           "transfer",      "stage",
    "job",   "activity", "call",    "stored_call", "function_total", "call_path",     "counter",
    "token", "firing",   "message", "step",        "replica",        "replica_change"};

bool need_is_recorded(const char *need)
{
    for (size_t i = 0; i < LENGTH(recorded); i++) {
        if (strcmp(need, recorded[i]) == 0)
            return true;
    }
    return false;
}

void need_add_condition(Buffer *sql, const char *need)
{
    Span table = span_of(need), schema;

    if (need_is_recorded(need)) {
        buffer_printf(sql, "(SELECT has_entity(:run_id, '%s'))", need);
        return;
    }
    buffer_add(sql, "EXISTS (SELECT FROM ");
    if (span_split(&table, '.', &schema)) {
        char *name = xstrndup(schema.data, schema.length);

        sql_add_quoted(sql, '"', name);
        buffer_add_char(sql, '.');
        free(name);
    }
    sql_add_quoted(sql, '"', table.data);
    buffer_add(sql, " WHERE run_id = :run_id)");
}

static bool check_need(Db *db, const Query *query, const char *need, Error *error)
{
    PGresult *relations = db_query(db, asset_text("report/run_relations.sql"), NULL, error);
    Strings names = {0};
    bool exists = false;

    if (relations == NULL)
        return false;
    for (int row = 0; row < PQntuples(relations); row++) {
        array_push(&names, xstrdup(db_text(relations, row, 0)));
        exists = exists || strcmp(*array_last(&names), need) == 0;
    }
    if (!exists) {
        error_set(error, "%s:%d: it needs \"%s\", which is not a table or a view with a run_id",
                  query->path, query->needs_line, need);
        suggest_nearest(error, need, &names);
    }
    strings_free(&names);
    PQclear(relations);
    return exists;
}

bool needs_check(Db *db, const Query *query, Error *error)
{
    array_each(need, &query->needs) {
        if (!need_is_recorded(*need) && !check_need(db, query, *need, error))
            return false;
    }
    return true;
}

bool needs_say_missing(Db *db, const Query *query, const RunRef *run, Error *error)
{
    Buffer sql = {0};

    if (query->needs.count == 0)
        return true;
    buffer_add(&sql, "SELECT nullif(concat_ws(' and '");
    array_each(need, &query->needs) {
        buffer_add(&sql, ", CASE WHEN NOT ");
        need_add_condition(&sql, *need);
        buffer_add(&sql, " THEN ");
        sql_add_quoted(&sql, '\'', *need);
        buffer_add(&sql, " END");
    }
    buffer_add(&sql, "), ''), (SELECT string_agg(value, '; ') FROM jsonb_each_text(notes))"
                     " FROM run WHERE run_id = :run_id");

    PGresult *missing = db_query(db, buffer_text(&sql),
                                 PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run->run_id)}), error);
    buffer_free(&sql);
    if (missing == NULL)
        return false;
    if (PQntuples(missing) > 0 && db_text(missing, 0, 0) != NULL) {
        const char *notes = db_text(missing, 0, 1);

        say("warning: %s needs rows in %s, and %s has none%s%s", query->name,
            db_text(missing, 0, 0), run->label, notes ? ": " : "", notes ? notes : "");
    }
    PQclear(missing);
    return true;
}
