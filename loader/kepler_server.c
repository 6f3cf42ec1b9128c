#include "loader/kepler_server.h"

#include "db/connection.h"
#include "parsers/kepler/kepler.h"

static char *select_all(Table table)
{
    const TableShape *shape = &table_shapes[table];
    Buffer sql = {0};

    for (size_t i = 0; shape->types[i] != '\0'; i++)
        buffer_printf(&sql, "%s\"%s\"", i ? ", " : "SELECT ", shape->columns[i]);
    buffer_printf(&sql, " FROM \"%s\"", shape->name);
    if (table == TABLE_DATA)
        buffer_add(&sql, " WHERE md5 IN (SELECT wf_contents_id FROM workflow_exec)");
    return buffer_take(&sql);
}

static bool read_table(Db *db, Table table, Provenance *provenance, Error *error)
{
    char *sql = select_all(table);
    bool ok = PQsendQuery(db, sql) && PQsetSingleRowMode(db);

    if (!ok)
        db_describe_failure(db, NULL, NULL, error);
    for (PGresult *result; (result = PQgetResult(db)) != NULL; PQclear(result)) {
        Span values[MOST_CELLS] = {0};

        for (int i = 0; PQntuples(result) > 0 && i < PQnfields(result); i++)
            values[i] = (Span){db_text(result, 0, i), (size_t)PQgetlength(result, 0, i)};
        if (PQntuples(result) > 0)
            provenance_add_row(provenance, table, values, 0);
        if (ok && PQresultStatus(result) == PGRES_FATAL_ERROR) {
            db_describe_failure(db, result, NULL, error);
            ok = false;
        }
    }
    free(sql);
    return ok;
}

bool kepler_server_find(const char *uri, Folder *folder, Error *error)
{
    Db *db = db_connect(uri, error);

    if (db == NULL) {
        error_context(error, "Kepler's provenance");
        return false;
    }

    char *shown = xasprintf("postgresql://%s:%s/%s", PQhost(db), PQport(db), PQdb(db));
    Provenance *provenance = xcalloc(1, sizeof(*provenance));
    bool ok = db_begin(db, DB_READ, error) && db_run(db, "SET bytea_output = hex", NULL, error);

    provenance->users = 1;
    for (Table table = 0; ok && table < TABLE_COUNT; table++)
        ok = read_table(db, table, provenance, error);
    if (ok && provenance->tables[TABLE_EXECUTION].count == 0)
        ok = fail(error, "it has no execution yet");
    if (ok)
        kepler_add_sources(folder, provenance, span_of(PQdb(db)), &(Site){shown, shown, shown});
    else
        error_context(error, "cannot read Kepler's provenance from %s", shown);
    provenance_release(provenance);
    free(shown);
    db_close(db);
    return ok;
}
