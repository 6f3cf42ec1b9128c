/* export/overwrite.h: keeps an export from taking the place of a log. */
#ifndef EXPORT_OVERWRITE_H
#define EXPORT_OVERWRITE_H

#include "db/connection.h"

/* What an export that can be loaded again says near its start. */
#define EXPORT_MARK "Exported by runsilo"

/*
 * Fails if the file at `path` is a log: one that a stored run was loaded from, or one that `load`
 * would take and that runsilo did not write. `db` may be null.
 */
bool overwrite_check(Db *db, const char *path, Error *error);

#endif
