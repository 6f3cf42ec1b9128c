#include "loader/backup.h"

#include "base/assets.h"
#include "base/message.h"
#include "db/copy.h"
#include "input/reader.h"
#include "loader/newcomer.h"
#include "loader/old_tuples.h"

#define BATCH ((size_t)256 << 10)

typedef struct {
    Db *db;
    const char *path;
    Reader *reader;
    Line line;
    char *maker;
    int64_t format, keeps_ids;
    int32_t first_new_id;
    RestoreListener *listen;
    void *context;
} Restoring;

static bool is_damaged(const Restoring *restoring, Error *error)
{
    return fail(error, "%s:%d: the backup is damaged or cut short", restoring->path,
                restoring->line.number);
}

static bool advance(Restoring *restoring, Error *error)
{
    return reader_next_line(restoring->reader, &restoring->line) ||
           (reader_check(restoring->reader, error) && is_damaged(restoring, error));
}

/* The names go into SQL, so they must be plain. */
static char *target_of(Span heading)
{
    Span table;

    if (!span_split(&heading, '\t', &table) || !span_starts_with(heading, "run_id,") ||
        !(span_equals(table, "event") || span_equals(table, "ident") ||
          span_equals(table, "load_problem")))
        return NULL;
    for (size_t i = 0; i < heading.length; i++) {
        if (heading.data[i] == '\0' || !strchr("abcdefghijklmnopqrstuvwxyz_,", heading.data[i]))
            return NULL;
    }
    return xasprintf("%.*s (%.*s)", SPAN_ARGS(table), SPAN_ARGS(heading));
}

/* Each row gets the run's new id in place of its old. With an id of 0 they are passed over. */
static bool copy_rows(Restoring *restoring, Span heading, int32_t run_id, Error *error)
{
    char *target = target_of(heading);
    CopyStream stream = {restoring->db, .is_text = true};
    CopyTable table = {target};
    bool ok = target != NULL || is_damaged(restoring, error);

    while (ok && (ok = advance(restoring, error)) && !span_equals(restoring->line.text, "\\.")) {
        Span rest = restoring->line.text;

        if (run_id != 0 && span_skip_past(&rest, "\t"))
            buffer_printf(&table.rows, "%d\t%.*s\n", run_id, SPAN_ARGS(rest));
        ok = table.rows.length < BATCH || copy_send(&stream, &table, error);
    }
    ok = copy_finish(&stream, ok && copy_send(&stream, &table, error), error);
    buffer_free(&table.rows);
    free(target);
    return ok;
}

/* Copies the tables that follow a run's line. With an id of 0 they are passed over. */
static bool copy_tables(Restoring *restoring, int32_t run_id, const char *system, Error *error)
{
    Db *db = restoring->db;
    OldTuples old = {.run_id = run_id, .system = system, .format = run_id ? restoring->format : 0};
    bool ok = old_tuples_begin(db, &old, error);

    for (Span rest; ok && (ok = advance(restoring, error)) &&
                    (rest = restoring->line.text, span_skip(&rest, "table\t"));)
        ok = copy_rows(restoring, rest, run_id, error);
    return ok && old_tuples_end(db, &old, error) &&
           (old.added_events == 0 ||
            db_run(db, "UPDATE run SET events = events + :added WHERE run_id = :run_id",
                   PARAMS({"added", SQL_INTEGER, INT_TEXT(old.added_events)},
                          {"run_id", SQL_INTEGER, INT_TEXT(run_id)}),
                   error));
}

static bool settle(Restoring *restoring, const char *name, LoadResult *result, Error *error)
{
    Db *db = restoring->db;
    RunSpan span;

    if (restoring->first_new_id == 0)
        restoring->first_new_id = result->run_id;

    Newcomer newcomer = {
        .run_id = result->run_id, .name = name, .restored_from = restoring->first_new_id};
    return derive_entities(db, result->run_id, &span, error) && derive_run_row(db, &span, error) &&
           newcomer_settle(db, &newcomer, result, error);
}

static bool restore_run(Restoring *restoring, Span json, Error *error)
{
    Db *db = restoring->db;
    char *row = xstrndup(json.data, json.length);
    PGresult *placed =
        newcomer_begin(db, error)
            ? db_query(db, asset_text("loader/restore_run.sql"),
                       PARAMS({"row", SQL_JSONB, row}, {"maker", SQL_TEXT, restoring->maker},
                              {"keeps_ids", SQL_BOOLEAN, restoring->keeps_ids ? "t" : "f"}),
                       error)
            : NULL;

    free(row);
    if (placed == NULL)
        return false;

    LoadResult result = {.run_id = (int32_t)db_int(placed, 0, 0), .action = LOAD_KEPT};
    const char *name = db_text(placed, 0, 1);
    bool is_newcomer = db_int(placed, 0, 2);

    status_show(name);

    bool ok =
        copy_tables(restoring, is_newcomer ? result.run_id : 0, db_text(placed, 0, 3), error) &&
        (is_newcomer ? settle(restoring, name, &result, error) : newcomer_cancel(db, error));
    if (ok)
        restoring->listen(restoring->context, result.run_id, result.name ? result.name : name,
                          result.action);
    free(result.name);
    PQclear(placed);
    return ok;
}

static bool read_heading(Restoring *restoring, Error *error)
{
    Span rest, digits;

    if (!reader_next_line(restoring->reader, &restoring->line) ||
        (rest = restoring->line.text, !span_skip(&rest, BACKUP_MARK)) ||
        !span_split(&rest, '\t', &digits) || !span_to_int(digits, &restoring->format))
        return reader_check(restoring->reader, error) &&
               (reader_was_cut(restoring->reader)
                    ? is_damaged(restoring, error)
                    : fail(error, "%s is no backup that `runsilo db backup` made",
                           restoring->path));
    restoring->maker = xstrndup(rest.data, rest.length);
    return restoring->format <= format_version() ||
           fail(error, "%s was made by a later runsilo, so upgrade this one", restoring->path);
}

bool backup_restore(Db *db, const char *path, RestoreListener *listen, void *context, Error *error)
{
    Restoring restoring = {db, path, reader_open(path, error), .listen = listen,
                           .context = context};

    if (restoring.reader == NULL)
        return false;

    /* Ids stay as they were in a warehouse that has given out none. */
    bool ok = db_begin(db, DB_WRITE, error) && read_heading(&restoring, error) &&
              db_ask(db,
                     "SELECT has_sequence_privilege('run_id_seq', 'UPDATE') AND "
                     "pg_sequence_last_value('run_id_seq') IS NULL",
                     NULL, &restoring.keeps_ids, error) &&
              advance(&restoring, error);
    for (Span rest; ok && (rest = restoring.line.text, span_skip(&rest, "run\t"));)
        ok = restore_run(&restoring, rest, error);
    ok = ok && (span_equals(restoring.line.text, "end") || is_damaged(&restoring, error));
    ok = db_end(db, ok, error);
    reader_close(restoring.reader, &(Error){0});
    free(restoring.maker);
    return ok;
}
