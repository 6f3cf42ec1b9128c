/* /api/sql: runs one statement of a stranger's, and answers with its first rows. */
#include <ctype.h>

#include "base/clock.h"
#include "db/wait.h"
#include "report/results.h"
#include "server/console_login.h"

#define MOST_ROWS 10000
#define MOST_BYTES ((size_t)8 << 20)
#define ROW_TOO_LARGE "54RS0" /* the SQLSTATE of row_fits() */

typedef struct {
    Db *db;
    Buffer *out;
    JsonWriter *json; /* writes to `out` */
    Writer csv;       /* its `out` is null unless CSV is asked for */
    size_t rows;
    const char *cut; /* the cap that ended the rows, or null */
    int64_t position;
    bool has_columns;
} Console;

static void add_columns(Console *console, const PGresult *result)
{
    console->has_columns = true;
    json_open_object(console->json, NULL);
    results_put_columns(console->json, result);
    json_open_array(console->json, "rows");
    for (int i = 0; i < PQnfields(result); i++)
        writer_add_column(&console->csv,
                          (Column){PQfname(result, i), cell_type(PQftype(result, i))});
}

static void add_row(Console *console, const PGresult *result)
{
    const char **values = xcalloc((size_t)PQnfields(result) + 1, sizeof(*values));
    Buffer cell = {0};

    console->rows++;
    json_open_array(console->json, NULL);
    for (int i = 0; i < PQnfields(result); i++) {
        values[i] = db_text(result, 0, i);
        cell.length = 0;
        cell_add_json(&cell, cell_type(PQftype(result, i)), values[i]);
        json_put_json(console->json, NULL, buffer_span(&cell));
    }
    json_close_array(console->json);
    if (console->csv.out != NULL)
        writer_add_row(&console->csv, values);
    buffer_free(&cell);
    free(values);
}

static bool fail_in_statement(Console *console, const PGresult *result, Error *error)
{
    const char *position = PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION);

    db_describe_failure(console->db, result, NULL, error);
    span_to_int(span_of(position ? position : ""), &console->position);
    if (strcmp(error->sqlstate, CONFIGURATION_LIMIT_EXCEEDED) == 0 ||
        strcmp(error->sqlstate, OUT_OF_MEMORY) == 0)
        error_hint(error, "that is the console's limit; `runsilo sql` may use more");
    return false;
}

static bool take_result(Console *console, const PGresult *result, Error *error)
{
    ExecStatusType status = PQresultStatus(result);
    bool is_too_large =
        span_equals(span_of(PQresultErrorField(result, PG_DIAG_SQLSTATE)), ROW_TOO_LARGE);

    if (status == PGRES_FATAL_ERROR && !is_too_large)
        return fail_in_statement(console, result, error);
    if (!console->has_columns)
        add_columns(console, result);
    if (status != PGRES_SINGLE_TUPLE && !is_too_large)
        return true;

    size_t bytes = console->out->length;
    for (int i = 0; i < PQnfields(result); i++)
        bytes += (size_t)PQgetlength(result, 0, i);
    if (console->rows == MOST_ROWS)
        console->cut = "rows";
    else if (is_too_large || bytes > MOST_BYTES)
        console->cut = "bytes";
    else
        add_row(console, result);
    return console->rows > 0 ||
           fail(error, "the first row passes the console's cap of %zu MiB", MOST_BYTES >> 20);
}

static bool read_results(Console *console, int64_t allowed_ns, Error *error)
{
    int64_t deadline_ns = clock_monotonic() + allowed_ns;
    bool ok = true;

    while (ok && console->cut == NULL) {
        if (db_wait_until(console->db, deadline_ns) != WAIT_READY)
            return fail(error, "the statement was stopped at the console's deadline of %g s",
                        (double)allowed_ns / SECOND);

        PGresult *result = PQgetResult(console->db);
        if (result == NULL)
            break;
        ok = take_result(console, result, error);
        PQclear(result);
    }
    return ok;
}

/* Has PostgreSQL parse a statement. If it cannot, and `error` is given, that says why. */
static bool parses(Console *console, const char *sql, Error *error)
{
    Db *db = console->db;
    PGresult *result = PQsendPrepare(db, "", sql, 0, NULL) ? db_last_result(db) : NULL;
    bool ok = PQresultStatus(result) == PGRES_COMMAND_OK ||
              (error != NULL && fail_in_statement(console, result, error));

    PQclear(result);
    return ok;
}

/* Those that run no code of the sender's, which could catch the cancel at the deadline. */
static bool is_plain_command(Span sql)
{
    static const char *const commands[] = {"EXPLAIN", "SHOW",   "SET",     "RESET",
                                           "BEGIN",   "COMMIT", "ROLLBACK"};

    while (!span_is_empty(sql) &&
           (isspace((unsigned char)*sql.data) || span_starts_with(sql, "--")))
        sql = span_from(sql, *sql.data == '-' ? strcspn(sql.data, "\r\n") : 1);
    for (size_t i = 0; i < LENGTH(commands); i++) {
        if (span_equals_nocase(span_until(sql, " \t\r\n(;"), commands[i]))
            return true;
    }
    return span_is_empty(sql);
}

/* Sends a query inside one that has the database check the size of each row before it is sent. */
static bool send_statement(Console *console, const char *sql, int64_t allowed_ns, Error *error)
{
    Db *db = console->db;
    Span query = {sql, statement_length(sql)};

    if (!parses(console, sql, error) || !db_run(db, "SAVEPOINT unchecked", NULL, error))
        return false;
    span_drop(&query, ";");

    char *checked = xasprintf("SELECT * FROM (SELECT * FROM (%.*s\n) AS given OFFSET 0) AS sent"
                              " WHERE row_fits(octet_length(ROW(sent.*)::text), %zu)",
                              SPAN_ARGS(query), MOST_BYTES);
    bool is_query = parses(console, checked, NULL);
    bool ok =
        (is_query || is_plain_command(span_of(sql)) ||
         fail(error,
              "the console runs only queries, EXPLAIN and SHOW: other statements could write, or "
              "outlast its deadline of %g s",
              (double)allowed_ns / SECOND)) &&
        db_run(db, "ROLLBACK TO unchecked", NULL, error) &&
        ((PQsendQueryParams(db, is_query ? checked : sql, 0, NULL, NULL, NULL, NULL, 0) &&
          PQsetSingleRowMode(db)) ||
         fail(error, "the statement could not be sent"));
    free(checked);
    return ok;
}

/* PostgreSQL reads the request's JSON, as it does all the other. */
static char *statement_in(Db *db, Span body, Error *error)
{
    char *json = xstrndup(body.data ? body.data : "", body.length);
    PGresult *result =
        db_query(db, "SELECT :body::json ->> 'sql'", PARAMS({"body", SQL_TEXT, json}), error);
    char *sql = result && db_text(result, 0, 0) ? xstrdup(db_text(result, 0, 0)) : NULL;

    if (sql == NULL)
        error_set(error, "expected a body of {\"sql\": \"...\"}");
    PQclear(result);
    free(json);
    return sql;
}

static void ignore_notice(void *context, const PGresult *notice)
{
    (void)context, (void)notice;
}

static bool run_statement(const App *app, Console *console, const Request *request, Error *error)
{
    Db *db = console->db;
    char *sql = statement_in(db, request->body, error);

    PQsetNoticeReceiver(db, ignore_notice, NULL);
    db_watch_client(db, request->client_fd);

    bool ok = sql != NULL && send_statement(console, sql, app->console_deadline_ns, error) &&
              read_results(console, app->console_deadline_ns, error);
    free(sql);
    return ok;
}

static void finish(Console *console, Buffer *csv, Response *response)
{
    if (console->csv.out == NULL) {
        json_close_array(console->json);
        json_put_text(console->json, "cut", console->cut);
        json_close_object(console->json);
        response_start(response, 200, JSON_TYPE);
        return;
    }
    writer_finish(&console->csv);
    fflush(console->csv.out);
    console->out->length = 0;
    buffer_add_span(console->out, buffer_span(csv));
    response_start(response, 200, "text/csv");
    response_name_file(response, console->cut ? "query-first-rows" : "query", "csv");
}

void console_answer(App *app, const Request *request, Response *response)
{
    const char *format = request_value(request, "format");
    Buffer csv = {0};
    Error error;

    if (app->console_url == NULL) {
        response_fail(response, 403, &app->console_reason, 0);
        return;
    }

    /* This takes a place in the pool, and restarts the embedded database if need be. */
    Db *place = pool_take(&app->pool, &error);
    if (place != NULL && !db_run(place, "SELECT 1", NULL, &error)) {
        pool_give_back(&app->pool, place);
        place = pool_take(&app->pool, &error);
    }

    Console console = {.db = place ? console_connect(app, &error) : NULL,
                       .out = &response->body,
                       .json = json_writer_new(&response->body),
                       .csv.format = FORMAT_CSV};
    if (format != NULL && strcmp(format, "csv") == 0)
        console.csv.out = open_memstream(&csv.data, &csv.length);
    if (console.db != NULL && run_statement(app, &console, request, &error))
        finish(&console, &csv, response);
    else
        response_fail(response, console.db ? 400 : 503, &error, console.position);
    if (console.db != NULL)
        console_disconnect(app, console.db);
    if (place != NULL)
        pool_give_back(&app->pool, place);
    if (console.csv.out != NULL)
        fclose(console.csv.out);
    writer_abandon(&console.csv);
    json_writer_free(console.json);
    free(csv.data);
}
