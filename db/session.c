#include "db/session.h"

#include <libpq-events.h>
#include <poll.h>

#define LOCK_TIMEOUT_SECONDS 60
#define POOLER_PATIENCE_MS 1000

static int on_libpq_event(PGEventId id, void *info, void *context)
{
    (void)context;
    if (id == PGEVT_CONNDESTROY) {
        Session *session = session_of(((PGEventConnDestroy *)info)->conn);

        dict_free(&session->prepared);
        free(session);
    }
    return true;
}

Session *session_of(const Db *db)
{
    return PQinstanceData(db, on_libpq_event);
}

PGconn *session_connect_again(Db *db)
{
    PQconninfoOption *options = PQconninfo(db);
    Words keys = {0}, values = {0};

    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        array_push(&keys, option->keyword);
        array_push(&values, option->val);
    }
    array_push(&keys, NULL);
    array_push(&values, NULL);

    PGconn *other = PQconnectdbParams(keys.items, values.items, false);
    free(keys.items);
    free(values.items);
    PQconninfoFree(options);
    return other;
}

/*
 * A pooler makes up the process id that it gives its client. In transaction mode it then hands our
 * idle server process to the next client, which it never does in session mode. There, a pool that
 * is full keeps that client waiting.
 */
static bool is_shared_by_pooler(Db *db, int64_t server_pid)
{
    if (server_pid == PQbackendPID(db))
        return false;

    PGconn *other = session_connect_again(db);
    bool has_answered = PQsendQuery(other, "SELECT pg_backend_pid()") &&
                        poll(&(struct pollfd){PQsocket(other), POLLIN}, 1, POOLER_PATIENCE_MS) > 0;
    PGresult *result = has_answered ? PQgetResult(other) : NULL;
    bool is_shared = PQntuples(result) > 0 && db_int(result, 0, 0) == server_pid;
    int64_t later_pid;

    PQclear(result);
    PQfinish(other);
    return is_shared || (db_ask(db, "SELECT pg_backend_pid()", NULL, &later_pid, &(Error){0}) &&
                         later_pid != server_pid);
}

static bool check_server(Db *db, Error *error)
{
    Session *session = session_of(db);

    if (PQserverVersion(db) < OLDEST_POSTGRESQL * 10000)
        return fail(error, "the server is PostgreSQL %s, and runsilo needs %d or later",
                    PQparameterStatus(db, "server_version"), OLDEST_POSTGRESQL);
    if (!db_ask(db, "SELECT pg_backend_pid()", NULL, &session->server_pid, error))
        return false;
    if (!is_shared_by_pooler(db, session->server_pid))
        return true;
    error_set(error, "the database is behind a connection pooler in transaction mode");
    error_hint(error, POOLER_HINT);
    return false;
}

static bool read_lock_timeout(int64_t *milliseconds, Error *error)
{
    Span given = span_of(getenv("RUNSILO_LOCK_TIMEOUT"));

    *milliseconds = LOCK_TIMEOUT_SECONDS * INT64_C(1000);
    return span_is_empty(given) ||
           (span_to_scaled(given, 3, milliseconds) && *milliseconds >= 0 &&
            *milliseconds <= INT32_MAX) ||
           fail_usage(error,
                      "RUNSILO_LOCK_TIMEOUT is a number of seconds, or 0 for no limit; not \"%s\"",
                      given.data);
}

static bool apply_settings(Db *db, Error *error)
{
    Session *session = session_of(db);

    if (!read_lock_timeout(&session->lock_timeout_ms, error))
        return false;

    /* Output must not depend on the user's environment or the server's defaults. */
    char *settings =
        xasprintf("SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET extra_float_digits = 1;"
                  "SET standard_conforming_strings = on; SET lock_timeout = %d;"
                  "SELECT set_config('search_path', 'public, ' || current_setting('search_path'),"
                  " false) WHERE current_schema IS DISTINCT FROM 'public'",
                  (int)session->lock_timeout_ms);
    bool ok = db_run(db, settings, NULL, error);

    free(settings);
    /* A statement then ends when runsilo is killed. Some operating systems refuse the setting. */
    if (ok)
        db_run(db, "SET client_connection_check_interval = '1s'", NULL, &(Error){0});
    return ok;
}

bool session_start(Db *db, Error *error)
{
    Session *session = xcalloc(1, sizeof(*session));

    session->client_fd = -1;
    PQregisterEventProc(db, on_libpq_event, "runsilo", NULL);
    PQsetInstanceData(db, on_libpq_event, session);
    return check_server(db, error) && apply_settings(db, error);
}
