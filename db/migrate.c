#include "db/migrate.h"

#include <inttypes.h>

#include "base/assets.h"
#include "base/clock.h"
#include "base/message.h"
#include "db/wait.h"

#define FIRST_WITH_OBJECT_LIST 5
#define LONGEST_WAIT MINUTE

#define DUPLICATE_TABLE "42P07"

const Asset *migration_after(int64_t format, const Asset *previous)
{
    const Asset *file = asset_next(MIGRATIONS, previous);

    for (int64_t skipped = 0; previous == NULL && file != NULL && skipped < format; skipped++)
        file = asset_next(MIGRATIONS, file);
    return file;
}

/* What a database holds, measured against this program. */
typedef struct {
    int64_t version; /* 0 if it holds no warehouse */
    bool is_due;     /* for a migration, or for this program's views and functions */
} Standing;

const char *db_code_stamp(char stamp[static CODE_STAMP_SIZE])
{
    snprintf(stamp, CODE_STAMP_SIZE, RUNSILO_VERSION " %s", sql_revision);
    return stamp;
}

static bool refuse_newer(Error *error)
{
    error_hint(error, "upgrade runsilo, or use another database with --db or RUNSILO_HOME; "
                      "nothing was changed");
    return false;
}

/* Of two builds of one version, the one whose SQL changed later is the newer. */
static bool compare_code(Db *db, Standing *standing, Error *error)
{
    const char *stamp = db_code_stamp((char[CODE_STAMP_SIZE]){0});
    PGresult *code =
        db_query(db, asset_text("db/compare_code.sql"), PARAMS({"stamp", SQL_TEXT, stamp}), error);
    bool is_same = code != NULL && db_int(code, 0, 0);
    bool ok = code != NULL && (is_same || db_int(code, 0, 1));

    if (code != NULL && !ok) {
        error_set(error, "the warehouse's views and functions are those of a newer runsilo");
        error_detail(error, "it has %s, and this is %s", db_text(code, 0, 2), stamp);
        refuse_newer(error);
    }
    standing->is_due = !is_same;
    PQclear(code);
    return ok;
}

/* Fails if the warehouse is newer than this program. */
static bool read_standing(Db *db, Standing *standing, Error *error)
{
    int64_t *version = &standing->version;

    standing->is_due = true;
    /* Not to_regclass(), whose cache can miss a table made while this waited for the lock. */
    if (!db_ask(db,
                "SELECT count(*) FROM pg_class"
                " WHERE relname = 'warehouse' AND relnamespace = to_regnamespace('public')",
                NULL, version, error))
        return false;
    if (*version > 0 && !db_ask(db, "SELECT format_version FROM warehouse", NULL, version, error))
        return false;
    if (*version <= format_version())
        return *version < format_version() || compare_code(db, standing, error);
    error_set(error,
              "the warehouse has format version %" PRId64 ", and this runsilo knows up to %d",
              *version, format_version());
    return refuse_newer(error);
}

/* Runs the migrations that lead from one format to another. */
static bool migrate_between(Db *db, int64_t from, int64_t to, Error *error)
{
    const Asset *file = NULL;

    if (!db_run(db, "SET LOCAL search_path = public", NULL, error))
        return false;
    for (int64_t reached = from; reached < to; reached++) {
        file = migration_after(from, file);
        if (!db_run_each(db, file->text, error)) {
            error_context(error, "%s", file->path);
            return false;
        }
    }
    return true;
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

static bool upgrade_from(Db *db, int64_t version, InstallMore *more, Error *error)
{
    int64_t listed = version > FIRST_WITH_OBJECT_LIST ? version : FIRST_WITH_OBJECT_LIST;

    return install_prepare(db, error) && migrate_between(db, version, listed, error) &&
           install_withdraw(db, error) && migrate_between(db, listed, format_version(), error) &&
           install_modules(db, more, error) &&
           db_run(db, "UPDATE warehouse SET format_version = :version, code = :stamp",
                  PARAMS({"version", SQL_INTEGER, INT_TEXT(format_version())},
                         {"stamp", SQL_TEXT, db_code_stamp((char[CODE_STAMP_SIZE]){0})}),
                  error);
}

static bool try_to_upgrade(Db *db, InstallMore *more, Error *error)
{
    Standing standing;
    /* The timeout keeps others from queueing behind a migration that waits for a long report. */
    bool ok = db_begin_migration(db, error) &&
              db_run(db, "SET LOCAL lock_timeout = '1s'; SET LOCAL client_min_messages = error",
                     NULL, error) &&
              read_standing(db, &standing, error) &&
              (!standing.is_due || upgrade_from(db, standing.version, more, error));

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

bool db_migrate(Db *db, InstallMore *more, Error *error)
{
    Standing standing;

    if (!read_standing(db, &standing, error) ||
        (standing.version == 0 && !check_database(db, error)))
        return false;

    int64_t deadline_ns = clock_monotonic() + LONGEST_WAIT;
    for (int tries = 1; standing.is_due && !try_to_upgrade(db, more, error); tries++) {
        if (strcmp(error->sqlstate, LOCK_NOT_AVAILABLE) != 0 || clock_monotonic() > deadline_ns) {
            advise(db, standing.version, error);
            return false;
        }
        if (tries == 1)
            say("waiting for other users of the database for up to %d s, to upgrade it: %s",
                (int)(LONGEST_WAIT / SECOND), db_lock_holder(db));
        clock_sleep(SECOND);
    }
    return true;
}
