#include "db/migrate.h"

#include <inttypes.h>

#include "base/assets.h"
#include "base/clock.h"
#include "base/dict.h"
#include "base/message.h"
#include "db/modules.h"
#include "db/wait.h"

#define MIGRATIONS "sql/migrations/"
#define LONGEST_WAIT MINUTE

#define DUPLICATE_TABLE "42P07"

static int64_t own_version(void)
{
    int64_t count = 0;

    for (const Asset *file = NULL; (file = asset_next(MIGRATIONS, file)) != NULL;)
        count++;
    return count;
}

/* 0 for a database that holds no warehouse. */
static bool read_version(Db *db, int64_t *version, Error *error)
{
    /* Not to_regclass(), whose cache can miss a table made while this waited for the lock. */
    if (!db_ask(db,
                "SELECT count(*) FROM pg_class"
                " WHERE relname = 'warehouse' AND relnamespace = to_regnamespace('public')",
                NULL, version, error))
        return false;
    if (*version > 0 && !db_ask(db, "SELECT format_version FROM warehouse", NULL, version, error))
        return false;
    if (*version <= own_version())
        return true;
    error_set(error,
              "the warehouse has format version %" PRId64 ", and this runsilo knows up to %" PRId64,
              *version, own_version());
    error_hint(error, "upgrade runsilo, or use another database with --db or RUNSILO_HOME; "
                      "nothing was changed");
    return false;
}

/* One at a time, since Citus hands its workers the whole text in which an index is made. */
static bool run_statements(Db *db, const char *sql, Error *error)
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

static bool run_files(Db *db, const char *folder, int64_t skipped, Error *error)
{
    for (const Asset *file = NULL; (file = asset_next(folder, file)) != NULL;) {
        if (skipped-- <= 0 && !run_statements(db, file->text, error))
            return false;
    }
    return true;
}

static bool install_modules(Db *db, Error *error)
{
    array_each(module, modules_in_order()) {
        if (!module->derives && !run_statements(db, module->body.data, error))
            return false;
    }
    return true;
}

static void add_hashes(Buffer *hashes, const char *folder)
{
    for (const Asset *file = NULL; (file = asset_next(folder, file)) != NULL;)
        buffer_add_int(hashes, (int64_t)hash_bytes(span_of(file->text)));
}

const char *db_code_stamp(char stamp[static CODE_STAMP_SIZE])
{
    Buffer hashes = {0};

    array_each(module, modules_in_order())
        buffer_add_int(&hashes, (int64_t)module->hash);
    add_hashes(&hashes, "sql/charts/");
    add_hashes(&hashes, "sql/statements/explain");
    add_hashes(&hashes, "queries/");
    snprintf(stamp, CODE_STAMP_SIZE, RUNSILO_VERSION " %016" PRIx64,
             hash_bytes(buffer_span(&hashes)));
    buffer_free(&hashes);
    return stamp;
}

/* Whether the views and functions are another build's, and not a later version's. */
static bool is_behind(Db *db, int64_t version, int64_t *answer, Error *error)
{
    *answer = version < own_version();
    return *answer ||
           db_ask(db,
                  "SELECT code <> :stamp AND string_to_array(split_part(code, ' ', 1), '.')::int[]"
                  " <= string_to_array(split_part(:stamp, ' ', 1), '.')::int[] FROM warehouse",
                  PARAMS({"stamp", SQL_TEXT, db_code_stamp((char[CODE_STAMP_SIZE]){0})}), answer,
                  error);
}

bool db_begin_migration(Db *db, Error *error)
{
    /* Citus can define a function only in a transaction that has done nothing in parallel. */
    return db_begin(db, DB_WRITE, error) &&
           db_run(db,
                  "SELECT pg_advisory_xact_lock(hashtextextended('runsilo migration', 0));"
                  "SET LOCAL citus.multi_shard_modify_mode = sequential",
                  NULL, error);
}

static bool try_to_migrate(Db *db, Error *error)
{
    int64_t version = 0, is_due = false;
    /* The timeout keeps others from queueing behind a migration that waits for a long report. */
    bool ok = db_begin_migration(db, error) &&
              db_run(db, "SET LOCAL lock_timeout = '1s'; SET LOCAL client_min_messages = error",
                     NULL, error) &&
              read_version(db, &version, error) && is_behind(db, version, &is_due, error);

    if (ok && is_due)
        ok = run_files(db, MIGRATIONS, version, error) && install_modules(db, error) &&
             db_run(db, "UPDATE warehouse SET format_version = :version, code = :stamp",
                    PARAMS({"version", SQL_INTEGER, INT_TEXT(own_version())},
                           {"stamp", SQL_TEXT, db_code_stamp((char[CODE_STAMP_SIZE]){0})}),
                    error);
    return db_end(db, ok, error);
}

static void advise(Db *db, int64_t version, Error *error)
{
    error_context(error,
                  version == 0 ? "cannot create the warehouse" : "cannot upgrade the warehouse");
    if (strcmp(error->sqlstate, DUPLICATE_TABLE) == 0)
        error_hint(error, "give runsilo a database of its own");
    else if (strcmp(error->sqlstate, INSUFFICIENT_PRIVILEGE) == 0 && version == 0)
        error_hint(error,
                   "have the database's owner run any runsilo command on it first, "
                   "or GRANT CREATE ON SCHEMA public TO %s",
                   PQuser(db));
    else if (strcmp(error->sqlstate, INSUFFICIENT_PRIVILEGE) == 0)
        error_hint(error, "have the warehouse's owner run any command of this version on it first");
    else
        return;
    error->detail[0] = '\0';
}

/* What a database must have before a warehouse is created in it. */
static bool check_database(Db *db, Error *error)
{
    int64_t has_public;

    if (!db_is_utf8(db)) {
        error_set(error, "the database %s has the encoding %s, and runsilo needs UTF8", PQdb(db),
                  PQparameterStatus(db, "server_encoding"));
        error_hint(error, "have one made with: CREATE DATABASE NAME ENCODING 'UTF8' LOCALE 'C' "
                          "TEMPLATE template0");
        return false;
    }
    if (!db_ask(db, "SELECT to_regnamespace('public') IS NOT NULL", NULL, &has_public, error))
        return false;
    if (!has_public) {
        error_set(error, "the database %s has no schema public, where runsilo keeps its tables",
                  PQdb(db));
        error_hint(error,
                   "have the database's owner run: CREATE SCHEMA public; GRANT USAGE ON SCHEMA "
                   "public TO PUBLIC; GRANT CREATE ON SCHEMA public TO %s",
                   PQuser(db));
    }
    return has_public;
}

bool db_migrate(Db *db, Error *error)
{
    int64_t version, is_due;

    if (!read_version(db, &version, error) || (version == 0 && !check_database(db, error)) ||
        !is_behind(db, version, &is_due, error))
        return false;

    int64_t deadline_ns = clock_monotonic() + LONGEST_WAIT;
    for (int tries = 1; is_due && !try_to_migrate(db, error); tries++) {
        if (version == own_version() && strcmp(error->sqlstate, LOCK_NOT_AVAILABLE) != 0) {
            say("warning: the warehouse's views and functions are an earlier runsilo's, until its "
                "owner runs a command of this one on it: %s",
                error->message);
            *error = (Error){0};
            break;
        }
        if (strcmp(error->sqlstate, LOCK_NOT_AVAILABLE) != 0 || clock_monotonic() > deadline_ns) {
            advise(db, version, error);
            return false;
        }
        if (tries == 1)
            say("waiting for other users of the database for up to %d s, to upgrade it: %s",
                (int)(LONGEST_WAIT / SECOND), db_lock_holder(db));
        clock_sleep(SECOND);
    }
    return true;
}
