/* compat/vine/csv.h: a run as the files that the TaskVine Report Tool's vine_parse writes. */
#ifndef COMPAT_VINE_CSV_H
#define COMPAT_VINE_CSV_H

#include "db/connection.h"

/* Writes FOLDER/NAME.csv for each file of compat/vine/tables/, from one snapshot. */
bool export_vine_csv(Db *db, int32_t run_id, const char *folder, Error *error);

#endif
