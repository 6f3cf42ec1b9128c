#include "report/kept_rows.h"

#include <inttypes.h>

#include "base/assets.h"
#include "base/dict.h"
#include "db/session.h"
#include "report/findings.h"
#include "report/results.h"

typedef struct {
    Db *db;
    const Query *query;
    char run_id[24];
    ARRAY(Param) arguments;
    char name[17]; /* a hash of all that the rows depend on */
} Keeper;

static const Asset *reader_of(const Query *query)
{
    char *path = xasprintf("report/kept/%s.sql", query->name);
    const Asset *reader =
        query->is_built_in || query->findings.count > 0 ? asset_next(path, NULL) : NULL;

    free(path);
    return reader;
}

/* Findings are kept with their notes, and the reader leaves out those that are not asked for. */
static void take_arguments(Keeper *keeper, const Param *given)
{
    array_push(&keeper->arguments, (Param){"run_id", SQL_INTEGER, keeper->run_id});
    for (given++; given->name && query_param(keeper->query, span_of(given->name)); given++) {
        array_push(&keeper->arguments, *given);
        if (strcmp(given->name, "with_notes") == 0)
            array_last(&keeper->arguments)->value = "true";
    }
    array_push(&keeper->arguments, (Param){0});
}

static bool make_name(Keeper *keeper, Error *error)
{
    Buffer all = {0};

    buffer_printf(&all, "%s\n%s\n", sql_revision, keeper->query->name);
    array_each(argument, &keeper->arguments)
        buffer_printf(&all, "%s\n", argument->value ? argument->value : "");

    bool ok = db_add_answer(keeper->db, asset_text("report/run_stamp.sql"),
                            PARAMS(keeper->arguments.items[0], {"is_wide", SQL_BOOLEAN, "f"}), &all,
                            error);
    snprintf(keeper->name, sizeof(keeper->name), "%016" PRIx64, hash_bytes(buffer_span(&all)));
    buffer_free(&all);
    return ok;
}

/*
 * The report's own transaction can only read. Where this fails, as on a standby server, the rows
 * are just worked out again next time.
 */
static void try_to_keep(const Keeper *keeper, const char *rows)
{
    PGconn *writer = session_connect_again(keeper->db);

    PQclear(PQexecParams(writer, "SELECT runsilo_lib.keep_rows($1, $2, $3)", 3, NULL,
                         (const char *[]){keeper->run_id, keeper->name, rows}, NULL, NULL, 0));
    PQfinish(writer);
}

/* One value: the rows as JSON. */
static PGresult *read_or_work_out(const Keeper *keeper, Error *error)
{
    PGresult *rows = db_query(
        keeper->db, "SELECT content FROM kept_rows WHERE run_id = :run_id AND name = :name",
        PARAMS(keeper->arguments.items[0], {"name", SQL_TEXT, keeper->name}), error);

    if (rows == NULL || PQntuples(rows) > 0)
        return rows;
    PQclear(rows);
    rows = results_fetch_as_json(keeper->db, keeper->query, keeper->arguments.items, error);
    if (rows != NULL)
        try_to_keep(keeper, db_text(rows, 0, 0));
    return rows;
}

static char *reading_sql(const Asset *reader, const char *rows, const Strings *mistakes)
{
    Buffer sql = {0};

    buffer_add(&sql, "WITH kept (content) AS (SELECT ");
    sql_add_quoted(&sql, '\'', rows);
    buffer_add(&sql, "::json WHERE TRUE");
    array_each(mistake, mistakes) {
        buffer_add(&sql, " AND tell('a finding is left out: ' || ");
        sql_add_quoted(&sql, '\'', *mistake);
        buffer_add(&sql, ")");
    }
    buffer_printf(&sql, ")\n%s", reader->text);
    return buffer_take(&sql);
}

bool kept_rows_sql(Db *db, const Query *query, int32_t run_id, const Param *arguments, char **sql,
                   Error *error)
{
    const Asset *reader = reader_of(query);
    Keeper keeper = {db, query};
    Strings mistakes = {0};
    PGresult *rows = NULL;
    int64_t is_large = false;

    *sql = NULL;
    if (reader == NULL)
        return true;
    if (!db_ask(db, "SELECT is_large_run(:run_id)",
                PARAMS({"run_id", SQL_INTEGER, int_text(keeper.run_id, run_id)}), &is_large, error))
        return false;
    if (query->is_built_in && !is_large)
        return true;

    take_arguments(&keeper, arguments);
    array_each(mistake, &query->mistakes)
        array_push(&mistakes, xstrdup(*mistake));
    if (!query->is_built_in)
        rows = findings_run(db, query, keeper.arguments.items, &mistakes, error);
    else if (make_name(&keeper, error))
        rows = read_or_work_out(&keeper, error);
    if (rows != NULL)
        *sql = reading_sql(reader, db_text(rows, 0, 0), &mistakes);
    PQclear(rows);
    strings_free(&mistakes);
    free(keeper.arguments.items);
    return *sql != NULL;
}
