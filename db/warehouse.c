#include "db/warehouse.h"

#include "base/assets.h"
#include "base/message.h"
#include "db/cluster.h"
#include "db/migrate.h"

const char *warehouse_target(const char *given)
{
    const char *target = given ? given : getenv("RUNSILO_DB");
    return target != NULL && *target != '\0' ? target : NULL;
}

static Db *connect_embedded(Error *error)
{
    Home home;
    Db *db = home_find(&home, error) ? cluster_connect(&home, error) : NULL;

    home_free(&home);
    return db;
}

static Db *connect_target(const char *target, Error *error)
{
    Db *db = target ? db_connect(target, error) : connect_embedded(error);

    if (db == NULL && target != NULL && error->hint[0] == '\0')
        error_hint(error,
                   "check --db or RUNSILO_DB; with neither, runsilo uses its embedded database");
    return db;
}

/* Puts it first on the search path, so that no function of a user's stands in for one of ours. */
static bool reach_private_schema(Db *db, Error *error)
{
    PGresult *schema = db_query(db, asset_text("db/private_schema.sql"), NULL, error);
    bool ok = schema != NULL && db_run(db,
                                       "SELECT set_config('search_path', :schema || ', ' || "
                                       "current_setting('search_path'), FALSE)",
                                       PARAMS({"schema", SQL_TEXT, db_text(schema, 0, 0)}), error);

    PQclear(schema);
    return ok;
}

Db *warehouse_open(const char *target, InstallMore *more, Error *error)
{
    Db *db = connect_target(target, error);

    if (db == NULL || (db_migrate(db, more, error) && reach_private_schema(db, error)))
        return db;
    db_close(db);
    return NULL;
}

Db *warehouse_open_as_it_is(const char *target, InstallMore *more, Error *error)
{
    Db *db = connect_target(target, error);
    Error cause = {0};

    if (db != NULL && !(db_migrate(db, more, &cause) && reach_private_schema(db, &cause)))
        say("warning: %s", cause.message);
    return db;
}

char *warehouse_url(const char *target, Error *error)
{
    Home home;

    if (target != NULL)
        return xstrdup(target);

    char *url = home_find(&home, error) ? cluster_url(&home) : NULL;
    home_free(&home);
    return url;
}

void warehouse_ready_for_user(Db *db)
{
    Error ignored; /* a standby server cannot analyse, and needs no telling */

    db_run(db,
           "SELECT set_config('search_path', regexp_replace(current_setting('search_path'),"
           " '^runsilo_lib, ', '') || ', runsilo_lib', FALSE)",
           NULL, &ignored);
    db_run(db, "SELECT freshen_statistics()", NULL, &ignored);
}

void warehouse_sweep(Db *db)
{
    Error ignored; /* the next look does it */

    db_run(db, "SELECT sweep_live_runs()", NULL, &ignored);
}
