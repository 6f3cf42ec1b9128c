/*
 * loader/old_tuples.h: brings the tuples of a backup or an export of an earlier format up to date.
 * They go through the same migrations as those of a warehouse did: the files named *.tuples.sql.
 * For that they are held in temporary tables, which hide the real ones. In one transaction:
 *
 *     old_tuples_begin(); COPY one run into event and ident; old_tuples_end()
 */
#ifndef LOADER_OLD_TUPLES_H
#define LOADER_OLD_TUPLES_H

#include "db/connection.h"

typedef struct {
    int32_t run_id;
    const char *system;
    int64_t format;       /* in which they were written, or 0 for this one */
    int64_t added_events; /* set by old_tuples_end() */
} OldTuples;

/* Both do nothing if no migration since that format has changed tuples. */
bool old_tuples_begin(Db *db, const OldTuples *tuples, Error *error);
bool old_tuples_end(Db *db, OldTuples *tuples, Error *error);

#endif
