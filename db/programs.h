/* db/programs.h: finds PostgreSQL's programs, which are often not on PATH. */
#ifndef DB_PROGRAMS_H
#define DB_PROGRAMS_H

#include "base/error.h"

/*
 * The folder of initdb and postgres, which the caller frees. `major` is the version that they must
 * have, or 0 for any that will do. RUNSILO_PG_BIN, if set, is the only place tried.
 */
char *find_server_programs(int major, Error *error);

/* The path of psql, which the caller frees. */
char *find_psql(Error *error);

#endif
