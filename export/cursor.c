#include "export/cursor.h"

bool cursor_visit(Db *db, const char *sql, const Param *params, RowVisitor *visit, void *context,
                  Error *error)
{
    char *declaration = xasprintf("DECLARE exported NO SCROLL CURSOR FOR %s", sql);
    bool ok = db_run(db, declaration, params, error);

    free(declaration);
    for (bool has_more = true; ok && has_more;) {
        PGresult *rows = db_query(db, "FETCH 10000 FROM exported", NULL, error);

        ok = rows != NULL;
        has_more = PQntuples(rows) > 0;
        for (int row = 0; ok && row < PQntuples(rows); row++)
            ok = visit(context, rows, row, error);
        PQclear(rows);
    }
    return ok && db_run(db, "CLOSE exported", NULL, error);
}
