/* export/csv.h: every report of some runs, as a folder of CSV files. */
#ifndef EXPORT_CSV_H
#define EXPORT_CSV_H

#include "report/report.h"

/* Writes FOLDER/NAME.csv for each report on a run that needs no parameter. */
bool export_csv(Db *db, const RunList *runs, const Words *query_folders, const char *folder,
                bool is_raw, Error *error);

#endif
