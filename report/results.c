#include "report/results.h"

#include "base/interrupt.h"
#include "base/message.h"
#include "db/wait.h"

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
                                           declared_unit(request->query, name),
                                           sql_type_is_time(PQftype(result, i))});
    }
    for (size_t i = 0; request->tags != NULL && i < request->tags->columns.count; i++)
        writer_add_column(writer, request->tags->columns.items[i]);
}

void results_add(const SqlRequest *request, const PGresult *result, Writer *writer)
{
    size_t tag_count = request->tags ? request->tags->columns.count : 0;
    const char *values[1 + (size_t)PQnfields(result) + tag_count];
    int first = request->run_label != NULL;
    int id_column = tag_count > 0 && request->run_id == 0 ? PQfnumber(result, "run_id") : -1;

    values[0] = request->run_label;
    if (writer->columns.count == 0)
        add_columns(request, result, writer);
    for (int row = 0; row < PQntuples(result) && writer->columns.count > 0; row++) {
        for (int i = 0; i < PQnfields(result); i++)
            values[first + i] = db_text(result, row, i);
        if (tag_count > 0)
            tag_table_get(request->tags,
                          id_column < 0 ? request->run_id : (int32_t)db_int(result, row, id_column),
                          values + first + PQnfields(result));
        writer_add_row(writer, values);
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
    bool sent = request->params == NULL ? PQsendQuery(db, request->sql)
                                        : db_send_once(db, request->sql, request->params);

    return sent && PQsetSingleRowMode(db);
}

static bool describe_failure(Db *db, const SqlRequest *request, const PGresult *result,
                             Error *error)
{
    int line = db_describe_failure(db, result, request->sql, error);

    /* A value that a built-in report was given is no fault of its file. */
    if (request->query != NULL && request->query->is_built_in && db_refused_value(error))
        return false;
    if (request->query != NULL)
        query_blame(request->query, line, error);
    else if (request->path != NULL && line > 0)
        error_context(error, "%s:%d", request->path, line);
    else if (request->path != NULL)
        error_context(error, "%s", request->path);
    return false;
}

PGresult *results_fetch(Db *db, const SqlRequest *request, Error *error)
{
    PGresult *result = db_send_once(db, request->sql, request->params) ? db_last_result(db) : NULL;

    if (PQresultStatus(result) == PGRES_TUPLES_OK)
        return result;
    describe_failure(db, request, result, error);
    PQclear(result);
    return NULL;
}

PGresult *results_fetch_as_json(Db *db, const Query *query, const Param *params, Error *error)
{
    Buffer sql = {0};

    buffer_add(&sql, "SELECT coalesce(json_agg(report.*), '[]') FROM (");
    query_add_subquery(&sql, query);
    buffer_add(&sql, ") AS report");

    PGresult *rows =
        results_fetch(db, &(SqlRequest){buffer_text(&sql), NULL, params, query}, error);
    buffer_free(&sql);
    return rows;
}

bool results_write(Db *db, const SqlRequest *request, Writer *writer, Error *error)
{
    bool ok = true;

    if (!interrupt_check(error))
        return false;
    if (!send(db, request))
        return describe_failure(db, request, NULL, error);

    for (PGresult *result; (result = db_next_result(db)) != NULL; PQclear(result)) {
        ExecStatusType status = PQresultStatus(result);

        if (status == PGRES_SINGLE_TUPLE || status == PGRES_TUPLES_OK)
            results_add(request, result, writer);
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
    return ok;
}

void results_put_columns(JsonWriter *json, const PGresult *result)
{
    static const char *const kinds[] = {
        [CELL_TEXT] = "text",    [CELL_INTEGER] = "number", [CELL_DECIMAL] = "number",
        [CELL_BOOLEAN] = "text", [CELL_JSON] = "text",      [CELL_TIMESTAMP] = "time"};

    json_open_array(json, "columns");
    for (int i = 0; i < PQnfields(result); i++) {
        Oid type = PQftype(result, i);

        json_open_object(json, NULL);
        json_put_text(json, "name", PQfname(result, i));
        json_put_text(json, "kind", sql_type_is_time(type) ? "time" : kinds[cell_type(type)]);
        json_close_object(json);
    }
    json_close_array(json);
}
