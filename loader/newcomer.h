/*
 * loader/newcomer.h: tuples that were stored under a new id may turn out to be of a run that the
 * warehouse has already. This asks sql/lib/identity/, and acts on the answer. Loading and
 * restoring share it. It all happens in the caller's transaction:
 *
 *     newcomer_begin(); store the tuples, the entities and the run's row; newcomer_settle()
 */
#ifndef LOADER_NEWCOMER_H
#define LOADER_NEWCOMER_H

#include "loader/derive.h"
#include "loader/loader.h"

typedef struct {
    int32_t run_id;
    const char *name;      /* that it should have if it is a run of its own */
    bool shares_source;    /* with other runs, so lying in the same place says nothing */
    bool is_forced;        /* it replaces a stored account even if that is the fuller */
    int32_t restored_from; /* in a restore, the first id that was drawn for it; else 0 */

    char stored_zone[64]; /* set by newcomer_settle(): the --tz of the stored run, or empty */
} Newcomer;

bool newcomer_begin(Db *db, Error *error);

/* In place of newcomer_settle(), if nothing was stored after all. */
bool newcomer_cancel(Db *db, Error *error);

/* Names it, or moves it into the stored run, or takes it back. Sets run_id, name and action. */
bool newcomer_settle(Db *db, Newcomer *newcomer, LoadResult *result, Error *error);

#endif
