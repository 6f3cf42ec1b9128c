#include "db/connection.h"

#include <inttypes.h>

#include "base/assets.h"
#include "base/dict.h"
#include "base/interrupt.h"
#include "base/message.h"
#include "base/text.h"
#include "db/session.h"
#include "db/wait.h"

#define TOLD "01RS0" /* the SQLSTATE of tell() */
#define DUPLICATE_PREPARED_STATEMENT "42P05"
#define UNKNOWN_PREPARED_STATEMENT "26000"
#define UNTRANSLATABLE_CHARACTER "22P05"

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
        PQfinish(db);
        return NULL;
    }
    db_keep_notices(db, NULL);
    if (!has_threads)
        cancelled_before = cancelled;
    set_canceller(db);
    if (session_start(db, error))
        return db;
    db_close(db);
    return NULL;
}

bool db_is_utf8(const Db *db)
{
    return span_equals(span_of(PQparameterStatus(db, "server_encoding")), "UTF8");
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

/* For the failures whose remedy PostgreSQL cannot know. */
static void add_advice(const Db *db, Error *error)
{
    Span state = span_of(error->sqlstate);

    if (span_equals(state, LOCK_NOT_AVAILABLE) && *db_lock_holder(db) != '\0') {
        snprintf(error->message, sizeof(error->message),
                 "gave up waiting for a lock that is held by %s", db_lock_holder(db));
        error_hint(error, "try again when that session has finished; RUNSILO_LOCK_TIMEOUT sets "
                          "how many seconds to wait");
    } else if (span_equals(state, CONFIGURATION_LIMIT_EXCEEDED)) {
        error_hint(error, "the limit keeps a query from filling the disk; if there is room, the "
                          "database's owner can raise it with: runsilo psql -c \"alter system set "
                          "temp_file_limit = '50GB'\" -c 'select pg_reload_conf()'");
    } else if (span_equals(state, UNTRANSLATABLE_CHARACTER) && !db_is_utf8(db)) {
        error_hint(error, "move the warehouse to a database with ENCODING 'UTF8', through "
                          "`runsilo db backup` and `runsilo db restore`");
    } else if (span_equals(state, DUPLICATE_PREPARED_STATEMENT) ||
               span_equals(state, UNKNOWN_PREPARED_STATEMENT)) {
        error_hint(error, POOLER_HINT);
    }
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
    add_advice(db, error);
    if (sql == NULL || where == NULL || span_equals(span_of(sqlstate), LOCK_NOT_AVAILABLE) ||
        !span_to_int(span_of(where), &position))
        return 0;
    return point_at(sql, position, error);
}

/*
 * Planning would be half the cost of loading a small run, so each statement is prepared once. It is
 * named by its hash, so that even a session which a pooler has swapped cannot run another.
 */
static PGresult *execute(Db *db, Statement *statement)
{
    Dict *prepared = &session_of(db)->prepared;
    const char *sql = buffer_text(&statement->sql);
    int count = (int)statement->types.count;
    char name[24];

    snprintf(name, sizeof(name), "%016" PRIx64, hash_bytes(span_of(sql)));
    if (dict_find(prepared, span_of(sql)) == 0) {
        PGresult *result =
            PQsendPrepare(db, name, sql, count, statement->types.items) ? db_last_result(db) : NULL;

        if (PQresultStatus(result) != PGRES_COMMAND_OK)
            return result;
        PQclear(result);
        dict_add(prepared, span_of(sql), NULL);
    }
    return PQsendQueryPrepared(db, name, count, statement->values.items, NULL, NULL, 0)
               ? db_last_result(db)
               : NULL;
}

static PGresult *execute_text(Db *db, const char *sql)
{
    return PQsendQuery(db, sql) ? db_last_result(db) : NULL;
}

PGresult *db_query(Db *db, const char *sql, const Param *params, Error *error)
{
    if (!interrupt_check(error))
        return NULL;

    Statement statement = statement_bind(sql, params);
    PGresult *result = params == NULL ? execute_text(db, sql) : execute(db, &statement);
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
    bool ok = db_send_once(db, sql, params);

    if (!ok)
        db_describe_failure(db, NULL, NULL, error);
    return ok;
}

PGresult *db_receive(Db *db, Error *error)
{
    PGresult *result = db_last_result(db);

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

bool db_run_each(Db *db, const char *sql, Error *error)
{
    bool ok = true;

    for (size_t length; ok && sql[strspn(sql, " \n")] != '\0'; sql += length) {
        length = statement_length(sql);

        char *statement = xstrndup(sql, length);
        ok = db_run(db, statement, NULL, error);
        free(statement);
    }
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

bool db_add_answer(Db *db, const char *sql, const Param *params, Buffer *out, Error *error)
{
    PGresult *result = db_query(db, sql, params, error);
    bool ok = result != NULL;

    if (ok)
        buffer_add_bytes(out, PQgetvalue(result, 0, 0), (size_t)PQgetlength(result, 0, 0));
    PQclear(result);
    return ok;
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

bool db_refused_value(const Error *error)
{
    Span state = span_of(error->sqlstate);

    return span_equals(state, "22023") || span_equals(state, "22007") ||
           span_equals(state, "22008");
}
