/*
 * db/migrate.h: brings a database to this program's format, and gives it this program's views and
 * functions, in one transaction. The format version is the number of files in sql/migrations/.
 */
#ifndef DB_MIGRATE_H
#define DB_MIGRATE_H

#include "base/assets.h"
#include "db/install.h"

/* Does nothing to a current database, and refuses a newer one. Safe to run from many at once. */
bool db_migrate(Db *db, InstallMore *more, Error *error);

/* The migrations that a format lacks, in order. Start with null for `previous`. Null at the end. */
const Asset *migration_after(int64_t format, const Asset *previous);

#define CODE_STAMP_SIZE 64

/* What this program writes in `warehouse.code`. Gives `stamp`. */
const char *db_code_stamp(char stamp[static CODE_STAMP_SIZE]);

/* A transaction in which no other runsilo changes definitions. */
bool db_begin_migration(Db *db, Error *error);

#endif
