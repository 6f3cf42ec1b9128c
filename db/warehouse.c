#include "db/warehouse.h"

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

Db *warehouse_open(const char *target, Error *error)
{
    Db *db = target ? db_connect(target, error) : connect_embedded(error);

    if (db == NULL && target != NULL && error->hint[0] == '\0')
        error_hint(error,
                   "check --db or RUNSILO_DB; with neither, runsilo uses its embedded database");
    if (db != NULL && !db_migrate(db, error)) {
        db_close(db);
        return NULL;
    }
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

void warehouse_freshen_statistics(Db *db)
{
    Error ignored; /* a standby server cannot analyse, and needs no telling */
    db_run(db, "SELECT freshen_statistics()", NULL, &ignored);
}
