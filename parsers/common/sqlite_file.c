#include "parsers/common/sqlite_file.h"

#include <math.h>

#define LONGEST_WAIT_MS 5000

bool is_sqlite_file(Span head)
{
    return span_starts_with(head, "SQLite format 3");
}

sqlite3 *sqlite_open(const char *path, const char *shown, Error *error)
{
    sqlite3 *db = NULL;

    /* A view in place of a table could run any query of its author's. */
    if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK &&
        sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL) == SQLITE_OK &&
        sqlite3_busy_timeout(db, LONGEST_WAIT_MS) == SQLITE_OK &&
        sqlite3_exec(db, "BEGIN", NULL, NULL, NULL) == SQLITE_OK)
        return db;
    error_set(error, "cannot read %s: %s", shown, sqlite3_errmsg(db));
    sqlite3_close(db);
    return NULL;
}

bool sqlite_each_row(sqlite3 *db, const char *sql, Span key, RowReader *read, void *context,
                     Error *error)
{
    sqlite3_stmt *row = NULL;
    int status = sqlite3_prepare_v2(db, sql, -1, &row, NULL);

    if (status == SQLITE_OK && sqlite3_bind_parameter_count(row) > 0)
        status = sqlite3_bind_text(row, 1, key.length ? key.data : "", (int)key.length, NULL);
    while ((status == SQLITE_OK || status == SQLITE_ROW) &&
           (status = sqlite3_step(row)) == SQLITE_ROW)
        read(context, row);

    bool ok = status == SQLITE_DONE || fail(error, "%s", sqlite3_errmsg(db));
    sqlite3_finalize(row);
    return ok;
}

Span sqlite_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);

    return (Span){text, (size_t)sqlite3_column_bytes(row, column)};
}

double sqlite_number(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}
