/* export/cursor.h: goes through a statement's rows, holding only a batch at a time. */
#ifndef EXPORT_CURSOR_H
#define EXPORT_CURSOR_H

#include "db/connection.h"

typedef bool RowVisitor(void *context, const PGresult *rows, int row, Error *error);

/* Works in the caller's transaction. */
bool cursor_visit(Db *db, const char *sql, const Param *params, RowVisitor *visit, void *context,
                  Error *error);

#endif
