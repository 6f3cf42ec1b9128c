#include "report/results.h"

#include "base/interrupt.h"
#include "base/message.h"

static const char *declared_unit(const Query *query, const char *name)
{
    for (size_t i = 0; query != NULL && i < query->columns.count; i++) {
        if (strcmp(query->columns.items[i].name, name) == 0)
            return query->columns.items[i].unit;
    }
    return NULL;
}

static void add_columns(const SqlRequest *request, const PGresult *result, Writer *writer)
{
    if (request->run_label != NULL)
        writer_add_column(writer, (Column){.name = "run"});
    for (int i = 0; i < PQnfields(result); i++) {
        const char *name = PQfname(result, i);
        writer_add_column(writer, (Column){name, cell_type(PQftype(result, i)),
                                           declared_unit(request->query, name)});
    }
}

static void add_rows(const SqlRequest *request, const PGresult *result, Words *values,
                     Writer *writer)
{
    if (writer->columns.count == 0)
        add_columns(request, result, writer);
    for (int row = 0; row < PQntuples(result) && writer->columns.count > 0; row++) {
        values->count = 0;
        if (request->run_label != NULL)
            array_push(values, request->run_label);
        for (int i = 0; i < PQnfields(result); i++)
            array_push(values, db_text(result, row, i));
        writer_add_row(writer, values->items);
    }
}

static void pass_copy_through(Db *db, FILE *out)
{
    char *bytes;

    for (int length; (length = PQgetCopyData(db, &bytes, false)) > 0; PQfreemem(bytes))
        fwrite(bytes, 1, (size_t)length, out);
}

static bool send(Db *db, const SqlRequest *request)
{
    Statement statement = statement_bind(request->sql, request->params);
    int sent =
        request->params == NULL
            ? PQsendQuery(db, request->sql)
            : PQsendQueryParams(db, buffer_text(&statement.sql), (int)statement.types.count,
                                statement.types.items, statement.values.items, NULL, NULL, 0);

    statement_free(&statement);
    return sent && PQsetSingleRowMode(db);
}

static bool describe_failure(Db *db, const SqlRequest *request, const PGresult *result,
                             Error *error)
{
    int line = db_describe_failure(db, result, request->sql, error);

    if (request->path != NULL && line > 0)
        error_context(error, "%s:%d", request->path, line);
    else if (request->path != NULL)
        error_context(error, "%s", request->path);
    return false;
}

bool results_write(Db *db, const SqlRequest *request, Writer *writer, Error *error)
{
    Words values = {0};
    bool ok = true;

    if (!interrupt_check(error))
        return false;
    if (!send(db, request))
        return describe_failure(db, request, NULL, error);

    for (PGresult *result; (result = PQgetResult(db)) != NULL; PQclear(result)) {
        ExecStatusType status = PQresultStatus(result);

        if (status == PGRES_SINGLE_TUPLE || status == PGRES_TUPLES_OK)
            add_rows(request, result, &values, writer);
        else if (status == PGRES_COMMAND_OK &&
                 !span_starts_with(span_of(PQcmdStatus(result)), "COPY"))
            say("%s", PQcmdStatus(result));
        else if (status == PGRES_COPY_OUT)
            pass_copy_through(db, writer->out);
        else if (status == PGRES_COPY_IN)
            PQputCopyEnd(db, "use `runsilo psql` for COPY FROM STDIN");
        else if (status == PGRES_FATAL_ERROR && ok)
            ok = describe_failure(db, request, result, error);
        if (status == PGRES_TUPLES_OK && !request->keeps_writer_open)
            writer_finish(writer);
    }
    if (!ok)
        writer_abandon(writer);
    free(values.items);
    return ok;
}
