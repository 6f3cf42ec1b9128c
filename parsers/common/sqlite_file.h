/* parsers/common/sqlite_file.h: reads an SQLite database that an engine may still be writing. */
#ifndef PARSERS_COMMON_SQLITE_FILE_H
#define PARSERS_COMMON_SQLITE_FILE_H

#include <sqlite3.h>

#include "base/error.h"
#include "base/span.h"

bool is_sqlite_file(Span head);

/* Read-only, in one snapshot. `shown` is for the error. Close it with sqlite3_close(). */
sqlite3 *sqlite_open(const char *path, const char *shown, Error *error);

typedef void RowReader(void *context, sqlite3_stmt *row);

/* Calls `read` for each row. `key` is the statement's parameter, if it has one. */
bool sqlite_each_row(sqlite3 *db, const char *sql, Span key, RowReader *read, void *context,
                     Error *error);

/* Empty for NULL. It lasts until the next row. */
Span sqlite_text(sqlite3_stmt *row, int column);

/* NAN for NULL. */
double sqlite_number(sqlite3_stmt *row, int column);

#endif
