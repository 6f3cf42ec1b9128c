#include "loader/outdated.h"

#include "base/assets.h"
#include "base/interrupt.h"
#include "base/message.h"
#include "db/migrate.h"
#include "loader/derive.h"
#include "loader/loader.h"

/* Not worth waiting for: psql must open even while someone has the table `run` locked. */
static PGresult *list_outdated(Db *db, const char *run_id)
{
    Error ignored;
    bool ok = db_begin(db, DB_READ, &ignored) && db_guard_planner(db, &ignored) &&
              db_run(db, "SET LOCAL lock_timeout = '200ms'", NULL, &ignored);
    PGresult *runs =
        ok ? db_query(db, asset_text("loader/outdated_runs.sql"),
                      PARAMS({"derived_by", SQL_TEXT, derive_stamp()},
                             {"run_id", SQL_INTEGER, run_id},
                             {"code", SQL_TEXT, db_code_stamp((char[CODE_STAMP_SIZE]){0})}),
                      &ignored)
           : NULL;

    db_end(db, runs != NULL, &ignored);
    return runs;
}

/* Another command may be working through the same list. */
static bool is_still_outdated(Db *db, const char *run_id)
{
    PGresult *run = list_outdated(db, run_id);
    bool answer = PQntuples(run) > 0;

    PQclear(run);
    return answer;
}

void rederive_outdated_runs(Db *db)
{
    PGresult *runs = list_outdated(db, NULL);
    int count = PQntuples(runs);

    if (count > 0)
        say("deriving the entities of %d run%s again, for this version of runsilo", count,
            plural((size_t)count));
    for (int row = 0; row < count && !interrupted() && PQstatus(db) == CONNECTION_OK; row++) {
        const char *name = db_text(runs, row, 1);
        bool existed;
        Error error;

        status_show(name);
        if (is_still_outdated(db, db_text(runs, row, 0)) &&
            !rebuild_run(db, (int32_t)db_int(runs, row, 0), &existed, &error) && !interrupted())
            say("warning: %s keeps the entities that an earlier version derived: %s", name,
                error.message);
    }
    status_clear();
    PQclear(runs);
}
