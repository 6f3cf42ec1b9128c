/*
 * /api/sql: one statement of a stranger's. A read-only transaction alone would not contain it,
 * since COMMIT leaves that and set_config() undoes SET ROLE. So it gets a connection of its own, by
 * a login that can only read, and at the deadline that session is ended: PL/pgSQL can catch a
 * cancel.
 */
#include "base/clock.h"
#include "base/text.h"
#include "db/warehouse.h"
#include "report/writer.h"
#include "server/app.h"
#include "server/watch.h"

#define CONSOLE_ROLE "runsilo_console"
#define MOST_ROWS 10000
#define MOST_BYTES ((size_t)8 << 20)

static Db *connect_reader(const char *url, Error *error)
{
    Db *db = db_connect(url, error);
    PGresult *rights = db ? db_query(db, db_statement("console_rights"), NULL, error) : NULL;
    bool ok =
        rights != NULL &&
        (PQntuples(rights) == 0 ||
         fail(error, "the console is off, since the login %s can do more than read", PQuser(db)));

    PQclear(rights);
    if (!ok)
        db_close(db);
    return ok ? db : NULL;
}

/* The embedded server trusts whoever can reach its socket, so the role needs no password. */
static char *embedded_url(Db *db, Error *error)
{
    char *own = db_run(db,
                       "DO $$ BEGIN CREATE ROLE " CONSOLE_ROLE " LOGIN;"
                       " EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL; END $$",
                       NULL, error)
                    ? warehouse_url(NULL, error)
                    : NULL;
    char *url = own ? xasprintf("%s&user=" CONSOLE_ROLE, own) : NULL;

    free(own);
    return url;
}

void console_start(App *app, Db *db)
{
    const char *given = app->console_target ? app->console_target : app->pool.target;
    char *url = given ? xstrdup(given) : embedded_url(db, &app->console_reason);
    Db *reader = url ? connect_reader(url, &app->console_reason) : NULL;

    if (reader != NULL)
        app->console_url = url;
    else
        free(url);
    db_close(reader);
    error_hint(&app->console_reason,
               "have a role made with CREATE ROLE NAME LOGIN PASSWORD '...' and no other rights, "
               "and give its URI as --console-db or RUNSILO_CONSOLE_DB");
}

typedef struct {
    Db *db;
    Buffer *out;
    Writer csv; /* its `out` is null unless CSV is asked for */
    size_t rows;
    const char *cut; /* the cap that ended the rows, or null */
    int64_t position;
    bool has_columns;
} Console;

static void add_columns(Console *console, const PGresult *result)
{
    static const char *const kinds[] = {
        [CELL_TEXT] = "text",    [CELL_INTEGER] = "number", [CELL_DECIMAL] = "number",
        [CELL_BOOLEAN] = "text", [CELL_JSON] = "text",      [CELL_TIMESTAMP] = "time"};

    console->has_columns = true;
    buffer_add(console->out, "{\"columns\":[");
    for (int i = 0; i < PQnfields(result); i++) {
        Column column = {PQfname(result, i), cell_type(PQftype(result, i))};

        buffer_add(console->out, i ? ",{\"name\":" : "{\"name\":");
        text_add_json(console->out, span_of(column.name));
        json_add_member(console->out, "kind", kinds[column.type]);
        buffer_add_char(console->out, '}');
        writer_add_column(&console->csv, column);
    }
    buffer_add(console->out, "],\"rows\":[");
}

static void add_row(Console *console, const PGresult *result)
{
    const char **values = xcalloc((size_t)PQnfields(result) + 1, sizeof(*values));

    buffer_add(console->out, console->rows++ ? ",\n[" : "\n[");
    for (int i = 0; i < PQnfields(result); i++) {
        values[i] = db_text(result, 0, i);
        buffer_add(console->out, i ? "," : "");
        cell_add_json(console->out, cell_type(PQftype(result, i)), values[i]);
    }
    buffer_add_char(console->out, ']');
    if (console->csv.out != NULL)
        writer_add_row(&console->csv, values);
    free(values);
}

static bool take_result(Console *console, const PGresult *result, Error *error)
{
    ExecStatusType status = PQresultStatus(result);
    const char *position = PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION);

    if (status == PGRES_COPY_OUT || status == PGRES_COPY_IN)
        return fail(error, "the console runs no COPY");
    if (status == PGRES_FATAL_ERROR) {
        db_describe_failure(console->db, result, NULL, error);
        span_to_int(span_of(position ? position : ""), &console->position);
        return false;
    }
    if (!console->has_columns)
        add_columns(console, result);
    if (status != PGRES_SINGLE_TUPLE)
        return true;

    size_t bytes = console->out->length;
    for (int i = 0; i < PQnfields(result); i++)
        bytes += (size_t)PQgetlength(result, 0, i);
    console->cut = console->rows == MOST_ROWS ? "rows" : bytes > MOST_BYTES ? "bytes" : NULL;
    if (console->cut == NULL)
        add_row(console, result);
    return console->rows > 0 ||
           fail(error, "the first row passes the console's cap of %zu MiB", MOST_BYTES >> 20);
}

static bool read_results(Console *console, Watch *watch, int64_t allowed_ns, Error *error)
{
    bool ok = true;

    while (ok && console->cut == NULL) {
        if (watch_wait(console->db, watch) != WATCH_READY)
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

static void end_session(const App *app, Db *db)
{
    Error ignored;
    Db *other =
        PQtransactionStatus(db) == PQTRANS_ACTIVE ? db_connect(app->console_url, &ignored) : NULL;

    if (other != NULL)
        db_run(other, "SELECT pg_terminate_backend(:pid)",
               PARAMS({"pid", SQL_INTEGER, INT_TEXT(PQbackendPID(db))}), &ignored);
    db_close(other);
    db_close(db);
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
    warehouse_freshen_statistics(db);

    Watch watch = {request->client_fd, clock_monotonic() + app->console_deadline_ns};
    bool ok =
        sql != NULL &&
        db_run(db, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT 1", NULL, error) &&
        ((PQsendQueryParams(db, sql, 0, NULL, NULL, NULL, NULL, 0) && PQsetSingleRowMode(db)) ||
         fail(error, "the statement could not be sent")) &&
        read_results(console, &watch, app->console_deadline_ns, error);
    free(sql);
    return ok;
}

static void finish(Console *console, Buffer *csv, Response *response)
{
    if (console->csv.out == NULL) {
        buffer_add_char(console->out, ']');
        json_add_member(console->out, "cut", console->cut);
        buffer_add(console->out, "}\n");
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

    Console console = {place ? connect_reader(app->console_url, &error) : NULL,
                       &response->body,
                       {.format = FORMAT_CSV}};
    if (format != NULL && strcmp(format, "csv") == 0)
        console.csv.out = open_memstream(&csv.data, &csv.length);
    if (console.db != NULL && run_statement(app, &console, request, &error))
        finish(&console, &csv, response);
    else
        response_fail(response, console.db ? 400 : 503, &error, console.position);
    if (console.db != NULL)
        end_session(app, console.db);
    if (place != NULL)
        pool_give_back(&app->pool, place);
    if (console.csv.out != NULL)
        fclose(console.csv.out);
    writer_abandon(&console.csv);
    free(csv.data);
}
