/* db/warehouse.h: opens the user's warehouse, wherever it is. */
#ifndef DB_WAREHOUSE_H
#define DB_WAREHOUSE_H

#include "db/connection.h"

/* `given` if it is not null, else RUNSILO_DB, else null for the embedded database. */
const char *warehouse_target(const char *given);

/* Connects to a target of warehouse_target(), and creates or upgrades its tables. */
Db *warehouse_open(const char *target, Error *error);

/* The libpq URI or conninfo of a target, which the caller frees. */
char *warehouse_url(const char *target, Error *error);

/* Best effort, before SQL that a person wrote: see freshen_statistics() in sql/shared/. */
void warehouse_freshen_statistics(Db *db);

#endif
