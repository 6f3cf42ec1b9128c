/*
 * db/install.h: replaces a warehouse's views and functions by this program's. db/installer.sql says
 * how users' own objects come through that. Call these in order, in one transaction.
 */
#ifndef DB_INSTALL_H
#define DB_INSTALL_H

#include "db/connection.h"

/* Before the tables are made or migrated. */
bool install_prepare(Db *db, Error *error);

/* Drops the old views and functions, which would keep a migration from changing their tables. */
bool install_withdraw(Db *db, Error *error);

/* Defines further objects, by calling define_object() of db/installer.sql. */
typedef bool InstallMore(Db *db, Error *error);

/* Defines all of db/modules.h, and then calls `more`. */
bool install_modules(Db *db, InstallMore *more, Error *error);

#endif
