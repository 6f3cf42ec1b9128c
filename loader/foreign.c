#include "loader/foreign.h"

#include "db/connection.h"
#include "db/wait.h"

static bool read_table(Db *db, const DatabaseForm *form, int table, void *rows, Error *error)
{
    char *sql = form->select(table);
    ARRAY(Span) values = {0};
    bool ok = PQsendQuery(db, sql) && PQsetSingleRowMode(db);

    if (!ok)
        db_describe_failure(db, NULL, NULL, error);
    for (PGresult *result; (result = db_next_result(db)) != NULL; PQclear(result)) {
        values.count = 0;
        for (int i = 0; PQntuples(result) > 0 && i < PQnfields(result); i++)
            array_push(&values, (Span){db_text(result, 0, i), (size_t)PQgetlength(result, 0, i)});
        if (values.count > 0)
            form->add_row(rows, table, values.items);
        if (ok && PQresultStatus(result) == PGRES_FATAL_ERROR) {
            db_describe_failure(db, result, NULL, error);
            ok = false;
        }
    }
    free(values.items);
    free(sql);
    return ok;
}

bool foreign_read(const char *uri, const DatabaseForm *form, Folder *folder, Error *error)
{
    Db *db = db_connect(uri, error);

    if (db == NULL) {
        error_context(error, "%s", form->title);
        return false;
    }

    char *shown = xasprintf("postgresql://%s:%s/%s", PQhost(db), PQport(db), PQdb(db));
    void *rows = form->start();
    bool ok = db_begin(db, DB_READ, error) && db_run(db, "SET bytea_output = hex", NULL, error);

    for (int table = 0; ok && table < form->tables; table++)
        ok = read_table(db, form, table, rows, error);
    ok = ok &&
         form->add_sources(rows, folder, span_of(PQdb(db)), &(Site){shown, shown, shown}, error);
    if (!ok)
        error_context(error, "cannot read %s from %s", form->title, shown);
    form->release(rows);
    free(shown);
    db_close(db);
    return ok;
}
