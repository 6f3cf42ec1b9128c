/* export/wfformat.h: a run as a WfCommons instance. */
#ifndef EXPORT_WFFORMAT_H
#define EXPORT_WFFORMAT_H

#include <stdio.h>

#include "report/runs.h"

/* Works in the caller's transaction. */
bool export_wfformat(Db *db, const RunList *runs, FILE *out, Error *error);

#endif
