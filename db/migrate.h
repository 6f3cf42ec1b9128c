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

#define CODE_STAMP_SIZE 48

/* The version and a hash of the SQL that this program keeps in a warehouse. Gives `stamp`. */
const char *db_code_stamp(char stamp[static CODE_STAMP_SIZE]);

/* A transaction in which no other runsilo changes definitions. */
bool db_begin_migration(Db *db, Error *error);

#endif
