/* loader/outdated.h: keeps stored entities in step with the SQL that derives them. */
#ifndef LOADER_OUTDATED_H
#define LOADER_OUTDATED_H

#include "db/connection.h"

/*
 * Derives again each run that other SQL derived and that this user may change. Each run is a
 * transaction, so an interrupted command loses nothing, and the next one goes on. A failure is a
 * warning, since the run is still there as it was.
 */
void rederive_outdated_runs(Db *db);

#endif
