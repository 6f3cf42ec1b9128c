/*
 * compat/netlogger/restore.h: nl_loader's record of the inputs that it has finished. A line of it
 * holds an input's hash, a fingerprint of the runs as they then stood, their ids, and the input's
 * path. So an input is passed over only while the database still holds what was made of it.
 */
#ifndef COMPAT_NETLOGGER_RESTORE_H
#define COMPAT_NETLOGGER_RESTORE_H

#include "db/connection.h"

typedef struct {
    const char *state_path;
    uint64_t hash; /* of the input, and of the database's name */
} Restore;

bool restore_start(Restore *restore, const char *state_path, const char *input_path,
                   const char *name, Error *error);

bool restore_is_finished(Db *db, const Restore *restore, bool *is_finished, Error *error);

/* `run_ids` is as in "3,4". */
bool restore_record(Db *db, const Restore *restore, const char *run_ids, const char *shown,
                    Error *error);

#endif
