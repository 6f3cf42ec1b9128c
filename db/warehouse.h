/* db/warehouse.h: opens the user's warehouse, wherever it is. */
#ifndef DB_WAREHOUSE_H
#define DB_WAREHOUSE_H

#include "db/install.h"

/* `given` if it is not null, else RUNSILO_DB, else null for the embedded database. */
const char *warehouse_target(const char *given);

/* Connects to a target of warehouse_target(), and creates or upgrades the warehouse in it. */
Db *warehouse_open(const char *target, InstallMore *more, Error *error);

/*
 * The same for a command that must work whatever state the warehouse is in. If it cannot be
 * upgraded, or is newer than this program, that is only a warning.
 */
Db *warehouse_open_as_it_is(const char *target, InstallMore *more, Error *error);

/* The libpq URI or conninfo of a target, which the caller frees. */
char *warehouse_url(const char *target, Error *error);

/*
 * Readies a connection for SQL that a person wrote, as far as that can be done. The private
 * functions stay within reach, but behind the user's own, and new tables go where they usually do.
 */
void warehouse_ready_for_user(Db *db);

/* Corrects the live runs whose followers have gone, if the warehouse can be written to. */
void warehouse_sweep(Db *db);

#endif
