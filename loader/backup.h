/*
 * loader/backup.h: a warehouse's runs as one file, which any later runsilo and PostgreSQL can read.
 * It is zstd-compressed text, with tabs between fields. Entities are left out, and derived again.
 *
 *     runsilo backup  FORMAT_VERSION  USER
 *     run  ITS_ROW_AS_JSON
 *     table  NAME  COLUMNS          and then the run's rows as COPY prints them, and \.
 *     end
 */
#ifndef LOADER_BACKUP_H
#define LOADER_BACKUP_H

#include "loader/loader.h"

#define BACKUP_MARK "runsilo backup\t"

/* From one snapshot. */
bool backup_write(Db *db, int fd, int64_t *runs, Error *error);

/* Fails if `path` is a backup of some other warehouse, with runs that this one lacks. */
bool backup_check_replaced(Db *db, const char *path, Error *error);

typedef void RestoreListener(void *context, int32_t run_id, const char *name, LoadAction action);

/* Adds the runs that are not there yet and replaces those of which it has a fuller account, all or
 * none. */
bool backup_restore(Db *db, const char *path, RestoreListener *listen, void *context, Error *error);

#endif
