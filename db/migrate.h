/*
 * db/migrate.h: brings a database to this program's format. The format version is the number of
 * files in sql/migrations/. The views and functions of sql/shared/ are made anew after any
 * migration, so a change to one of them needs a migration too, if only an empty one.
 */
#ifndef DB_MIGRATE_H
#define DB_MIGRATE_H

#include "db/connection.h"

/* Does nothing to a current database, and refuses a newer one. Safe to run from many at once. */
bool db_migrate(Db *db, Error *error);

#endif
