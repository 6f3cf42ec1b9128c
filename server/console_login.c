/*
 * A read-only transaction alone would not contain a statement, since COMMIT leaves that and
 * set_config() undoes SET ROLE. So each gets a connection of its own, by a login that can only
 * read.
 */
#include "server/console_login.h"

#include "base/assets.h"
#include "base/clock.h"
#include "base/message.h"
#include "db/process.h"
#include "db/session.h"
#include "db/warehouse.h"

#define CONSOLE_ROLE "runsilo_console"
#define MOST_MEMORY ((size_t)512 << 20)
#define MOST_TEMP_FILES "256MB"

/* How much later than serve's own deadline the database's comes. */
#define GRACE (500 * MILLISECOND)

static Db *connect_reader(const char *url, Error *error)
{
    Db *db = db_connect(url, error);
    PGresult *rights =
        db ? db_query(db, asset_text("server/console_rights.sql"), NULL, error) : NULL;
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

/* Only a superuser may set this limit, so it is given to the role, through serve's own login. */
static void limit_temp_files(Db *db, Db *reader)
{
    PGresult *limit = db_query(reader,
                               "SELECT source IN ('user', 'database user'), setting = '-1',"
                               " format('ALTER ROLE %I IN DATABASE %I SET temp_file_limit = %L',"
                               " session_user, current_database(), '" MOST_TEMP_FILES "')"
                               " FROM pg_settings WHERE name = 'temp_file_limit'",
                               NULL, &(Error){0});

    if (PQntuples(limit) > 0) {
        bool has_own_limit = db_int(limit, 0, 0), is_unlimited = db_int(limit, 0, 1);
        const char *statement = db_text(limit, 0, 2);

        if (!has_own_limit && !db_run(db, statement, NULL, &(Error){0}) && is_unlimited)
            say("warning: only its deadline limits the console's temporary files, until a "
                "superuser runs: %s",
                statement);
    }
    PQclear(limit);
}

void console_start(App *app, Db *db)
{
    const char *given = app->console_target ? app->console_target : app->pool.target;
    char *url = given ? xstrdup(given) : embedded_url(db, &app->console_reason);
    Db *reader = url ? connect_reader(url, &app->console_reason) : NULL;

    if (reader != NULL) {
        app->console_url = url;
        limit_temp_files(db, reader);
    } else {
        free(url);
    }
    db_close(reader);
    error_hint(&app->console_reason,
               "have a role made with CREATE ROLE NAME LOGIN PASSWORD '...' and no other rights, "
               "and give its URI as --console-db or RUNSILO_CONSOLE_DB");
}

Db *console_connect(const App *app, Error *error)
{
    Db *db = connect_reader(app->console_url, error);

    if (db == NULL)
        return NULL;
    warehouse_ready_for_user(db);
    process_limit_server_memory(PQsocket(db), (pid_t)session_of(db)->server_pid, MOST_MEMORY);

    /* Parallel workers would escape the limit on memory. The SELECT fixes the access mode. */
    char *setup = xasprintf("SET statement_timeout = %d; SET max_parallel_workers_per_gather = 0;"
                            " SET jit = off;"
                            " BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT 1",
                            (int)((app->console_deadline_ns + GRACE) / MILLISECOND));
    bool ok = db_run(db, setup, NULL, error);

    free(setup);
    if (!ok)
        db_close(db);
    return ok ? db : NULL;
}

/* A cancel would not do, since a function in PL/pgSQL can catch it. */
void console_disconnect(const App *app, Db *db)
{
    Error ignored;
    Db *other =
        PQtransactionStatus(db) == PQTRANS_ACTIVE ? db_connect(app->console_url, &ignored) : NULL;

    if (other != NULL)
        db_run(other, "SELECT pg_terminate_backend(:pid)",
               PARAMS({"pid", SQL_INTEGER, INT_TEXT(session_of(db)->server_pid)}), &ignored);
    db_close(other);
    db_close(db);
}
