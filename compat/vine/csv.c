#include "compat/vine/csv.h"

#include "base/assets.h"
#include "base/dict.h"
#include "base/files.h"
#include "base/message.h"
#include "export/output.h"
#include "report/query.h"
#include "report/writer.h"

#define FOLDER "compat/vine/tables/"

static void add_report(Buffer *sql, const char *file_name)
{
    for (const Asset *asset = NULL; (asset = asset_next("queries/", asset)) != NULL;) {
        if (strcmp(strrchr(asset->path, '/') + 1, file_name) == 0) {
            buffer_add(sql, "report AS (");
            query_add_subquery(sql, &(Query){.sql = asset->text});
            buffer_add(sql, "),\n");
        }
    }
}

static bool is_same_row(const PGresult *rows, int a, int b, int keys)
{
    for (int i = 0; i < keys; i++) {
        if (strcmp(PQgetvalue(rows, a, i), PQgetvalue(rows, b, i)) != 0)
            return false;
    }
    return true;
}

static int compare_spans(const void *a, const void *b)
{
    return strcmp(((const Span *)a)->data, ((const Span *)b)->data);
}

/* The distinct values of a field, in order. */
static void list_columns(const PGresult *rows, int field, Dict *names)
{
    Dict seen = {0};

    for (int row = 0; row < PQntuples(rows); row++)
        dict_add(&seen, span_of(PQgetvalue(rows, row, field)), NULL);
    if (seen.keys.count > 0)
        qsort(seen.keys.items, seen.keys.count, sizeof(Span), compare_spans);
    array_each(name, &seen.keys)
        dict_add(names, *name, NULL);
    dict_free(&seen);
}

/* Neighbours that differ only in column_name and value become one row. */
static void write_rows(const PGresult *rows, Writer *writer)
{
    bool is_pivoted = PQfnumber(rows, "column_name") >= 0;
    int keys = PQnfields(rows) - (is_pivoted ? 2 : 0);
    Dict names = {0};

    for (int i = 0; i < keys; i++)
        writer_add_column(writer, (Column){PQfname(rows, i), cell_type(PQftype(rows, i))});
    if (is_pivoted)
        list_columns(rows, keys, &names);
    array_each(name, &names.keys)
        writer_add_column(writer, (Column){name->data, CELL_DECIMAL});

    const char **values = xcalloc(writer->columns.count, sizeof(*values));
    for (int row = 0; row < PQntuples(rows); row++) {
        for (int i = 0; i < keys; i++)
            values[i] = db_text(rows, row, i);
        if (is_pivoted)
            values[keys - 1 + dict_find(&names, span_of(PQgetvalue(rows, row, keys)))] =
                db_text(rows, row, keys + 1);
        if (!is_pivoted || row + 1 == PQntuples(rows) || !is_same_row(rows, row, row + 1, keys)) {
            writer_add_row(writer, values);
            memset(values, 0, writer->columns.count * sizeof(*values));
        }
    }
    writer_finish(writer);
    dict_free(&names);
    free(values);
}

static bool write_file(Db *db, int32_t run_id, const Asset *table, const char *folder, Error *error)
{
    const char *name = table->path + strlen(FOLDER);
    char *path = xasprintf("%s/%.*s.csv", folder, (int)(strlen(name) - strlen(".sql")), name);
    Buffer sql = {0};
    OutputFile output = {0};

    status_show(path);
    buffer_add(&sql, "WITH ");
    add_report(&sql, name);
    buffer_printf(&sql, "%s\n%s", asset_text("compat/vine/prelude.sql"), table->text);

    PGresult *rows =
        db_query(db, buffer_text(&sql), PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run_id)}), error);
    bool ok = rows != NULL;
    if (ok) {
        if ((ok = output_open(&output, path, error)))
            write_rows(rows, &(Writer){output.file, FORMAT_CSV});
        ok = output_close(&output, ok, error);
    }
    PQclear(rows);
    buffer_free(&sql);
    free(path);
    return ok;
}

bool export_vine_csv(Db *db, int32_t run_id, const char *folder, Error *error)
{
    bool ok = db_begin(db, DB_READ, error) && db_guard_planner(db, error) &&
              folder_make(folder, 0777, error);

    for (const Asset *table = NULL; ok && (table = asset_next(FOLDER, table)) != NULL;)
        ok = write_file(db, run_id, table, folder, error);
    status_clear();
    return db_end(db, ok, error);
}
