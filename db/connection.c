#include "db/connection.h"

#include <libpq-events.h>

#include "base/assets.h"
#include "base/dict.h"
#include "base/interrupt.h"
#include "base/message.h"
#include "base/text.h"

#define TOLD "01RS0" /* the SQLSTATE of tell() */

static PGcancel *volatile canceller;
/* The latest connection that is open, and the one before. */
static Db *cancelled, *cancelled_before;
static bool has_threads;

static void cancel_statement(void)
{
    char ignored[256];

    if (canceller != NULL)
        PQcancel(canceller, ignored, sizeof(ignored));
}

void db_allow_threads(void)
{
    PQfreeCancel(canceller);
    canceller = NULL;
    has_threads = true;
}

static void set_canceller(Db *db)
{
    PGcancel *before = canceller;

    if (has_threads)
        return;
    cancelled = db;
    canceller = db ? PQgetCancel(db) : NULL;
    PQfreeCancel(before);
    interrupt_on_signal(cancel_statement);
}

static void relay_notice(void *context, const PGresult *notice)
{
    const char *message = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
    bool is_told = span_equals(span_of(PQresultErrorField(notice, PG_DIAG_SQLSTATE)), TOLD);
    Strings *kept = context;

    if (is_told && kept != NULL)
        array_push(kept, xstrdup(message ? message : ""));
    else
        say("%s: %s", is_told ? "warning" : "PostgreSQL says", message ? message : "");
}

void db_keep_notices(Db *db, Strings *kept)
{
    PQsetNoticeReceiver(db, relay_notice, kept);
}

/* Each connection has a Dict of the statements that are prepared on it, named by their numbers. */
static int on_libpq_event(PGEventId id, void *info, void *context)
{
    (void)context;
    if (id == PGEVT_CONNDESTROY) {
        Dict *prepared = PQinstanceData(((PGEventConnDestroy *)info)->conn, on_libpq_event);

        dict_free(prepared);
        free(prepared);
    }
    return true;
}

static bool prepare_session(Db *db, Error *error)
{
    if (PQserverVersion(db) < OLDEST_POSTGRESQL * 10000)
        return fail(error, "the server is PostgreSQL %s, and runsilo needs %d or later",
                    PQparameterStatus(db, "server_version"), OLDEST_POSTGRESQL);
    db_keep_notices(db, NULL);
    PQregisterEventProc(db, on_libpq_event, "runsilo", NULL);
    PQsetInstanceData(db, on_libpq_event, xcalloc(1, sizeof(Dict)));
    if (!has_threads)
        cancelled_before = cancelled;
    set_canceller(db);
    /* Output must not depend on the user's environment or the server's defaults. */
    return db_run(db,
                  "SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET extra_float_digits = 1;"
                  "SET standard_conforming_strings = on;"
                  "SELECT set_config('search_path', 'public, ' || current_setting('search_path'),"
                  " false) WHERE current_schema IS DISTINCT FROM 'public'",
                  NULL, error);
}

Db *db_connect(const char *target, Error *error)
{
    const char *const keys[] = {"connect_timeout", "dbname", "fallback_application_name",
                                "client_encoding", NULL};
    const char *const values[] = {getenv("PGCONNECT_TIMEOUT") ? NULL : "30", target, "runsilo",
                                  "UTF8", NULL};
    Db *db = PQconnectdbParams(keys, values, true);

    if (PQstatus(db) != CONNECTION_OK) {
        error_set(error, "cannot connect to the database");
        error_detail(error, "%s", PQerrorMessage(db));
    } else if (prepare_session(db, error)) {
        return db;
    }
    db_close(db);
    return NULL;
}

void db_close(Db *db)
{
    if (!has_threads && db != NULL && (db == cancelled || db == cancelled_before)) {
        if (db == cancelled)
            set_canceller(cancelled_before);
        cancelled_before = NULL;
    }
    PQfinish(db);
}

/* Puts the line that holds character `position` (from 1) in the detail, with a caret under it. */
static int point_at(const char *sql, int64_t position, Error *error)
{
    const char *at = sql, *line_start = sql;
    int number = 1;

    for (; *at != '\0' && (position > 1 || (*at & 0xC0) == 0x80); at++) {
        position -= (*at & 0xC0) != 0x80;
        if (*at == '\n') {
            number++;
            line_start = at + 1;
        }
    }

    Span rest = span_of(line_start), line = {0};
    Buffer before = {0};
    span_next_line(&rest, &line);
    text_add_printable(&before, (Span){line_start, (size_t)(at - line_start)});
    error_detail(error, "%.*s\n%*s^", SPAN_ARGS(line), (int)text_width(buffer_span(&before)), "");
    buffer_free(&before);
    return number;
}

int db_describe_failure(Db *db, const PGresult *result, const char *sql, Error *error)
{
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *where = PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION);
    int64_t position;

    if (message == NULL) {
        error_set(error, "the connection to the database failed");
        error_detail(error, "%s", PQerrorMessage(db));
        return 0;
    }
    error_set(error, "%s", message);
    error_detail(error, "%s", detail ? detail : "");
    error_hint(error, "%s", hint ? hint : "");
    snprintf(error->sqlstate, sizeof(error->sqlstate), "%s", sqlstate ? sqlstate : "");
    if (sql == NULL || where == NULL || !span_to_int(span_of(where), &position))
        return 0;
    return point_at(sql, position, error);
}

/* Planning would be half the cost of loading a small run, so each statement is prepared once. */
static PGresult *execute(Db *db, Statement *statement)
{
    Dict *prepared = PQinstanceData(db, on_libpq_event);
    const char *sql = buffer_text(&statement->sql);
    int32_t number = dict_find(prepared, span_of(sql));
    int count = (int)statement->types.count;
    char name[24];

    int_text(name, number ? number : (int64_t)prepared->keys.count + 1);
    if (number == 0) {
        PGresult *result = PQprepare(db, name, sql, count, statement->types.items);

        if (PQresultStatus(result) != PGRES_COMMAND_OK)
            return result;
        PQclear(result);
        dict_add(prepared, span_of(sql), NULL);
    }
    return PQexecPrepared(db, name, count, statement->values.items, NULL, NULL, 0);
}

PGresult *db_query(Db *db, const char *sql, const Param *params, Error *error)
{
    if (!interrupt_check(error))
        return NULL;

    Statement statement = statement_bind(sql, params);
    PGresult *result = params == NULL ? PQexec(db, sql) : execute(db, &statement);
    statement_free(&statement);

    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK || status == PGRES_COPY_IN)
        return result;
    db_describe_failure(db, result, sql, error);
    PQclear(result);
    return NULL;
}

bool db_send(Db *db, const char *sql, const Param *params, Error *error)
{
    Statement statement = statement_bind(sql, params);
    bool ok = PQsendQueryParams(db, buffer_text(&statement.sql), (int)statement.types.count,
                                statement.types.items, statement.values.items, NULL, NULL, 0);

    statement_free(&statement);
    if (!ok)
        db_describe_failure(db, NULL, NULL, error);
    return ok;
}

PGresult *db_receive(Db *db, Error *error)
{
    PGresult *result = PQgetResult(db);

    for (PGresult *end; (end = PQgetResult(db)) != NULL;)
        PQclear(end);
    if (PQresultStatus(result) == PGRES_TUPLES_OK)
        return result;
    db_describe_failure(db, result, NULL, error);
    PQclear(result);
    return NULL;
}

bool db_run(Db *db, const char *sql, const Param *params, Error *error)
{
    PGresult *result = db_query(db, sql, params, error);
    bool ok = result != NULL;

    PQclear(result);
    return ok;
}

bool db_ask(Db *db, const char *sql, const Param *params, int64_t *answer, Error *error)
{
    PGresult *result = db_query(db, sql, params, error);
    bool ok = result != NULL;

    *answer = ok && PQntuples(result) > 0 ? db_int(result, 0, 0) : 0;
    PQclear(result);
    return ok;
}

const char *db_text(const PGresult *result, int row, int column)
{
    return PQgetisnull(result, row, column) ? NULL : PQgetvalue(result, row, column);
}

int64_t db_int(const PGresult *result, int row, int column)
{
    Span text = span_of(PQgetvalue(result, row, column));
    int64_t value;

    return span_to_int(text, &value) ? value : span_equals(text, "t");
}

const char *db_statement(const char *name)
{
    char *path = xasprintf("sql/statements/%s.sql", name);
    const char *text = asset_text(path);

    free(path);
    return text;
}

bool db_begin(Db *db, DbAccess access, Error *error)
{
    return db_run(db,
                  access == DB_WRITE ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                                     : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
                  NULL, error);
}

bool db_end(Db *db, bool ok, Error *error)
{
    if (ok && db_run(db, "COMMIT", NULL, error))
        return true;
    if (PQtransactionStatus(db) != PQTRANS_IDLE)
        PQclear(PQexec(db, "ROLLBACK"));
    return false;
}

bool db_send_once(Db *db, const char *sql, const Param *params)
{
    Statement statement = statement_bind(sql, params);
    bool is_sent = PQsendQueryParams(db, buffer_text(&statement.sql), (int)statement.types.count,
                                     statement.types.items, statement.values.items, NULL, NULL, 0);

    statement_free(&statement);
    return is_sent;
}

PGresult *db_last_result(Db *db)
{
    PGresult *result = PQgetResult(db);

    for (PGresult *more; (more = PQgetResult(db)) != NULL;)
        PQclear(more);
    return result;
}

bool db_guard_planner(Db *db, Error *error)
{
    return db_run(
        db,
        "SET LOCAL enable_nestloop = off; SET LOCAL enable_mergejoin = off;"
        " SET LOCAL enable_seqscan = off; SET LOCAL jit = off; SET LOCAL work_mem = '64MB';"
        " SELECT set_config('plan_cache_mode', 'force_generic_plan', TRUE)"
        " WHERE NOT is_distributed()",
        NULL, error);
}
