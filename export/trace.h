/* export/trace.h: any run as a trace. These work in the caller's transaction. */
#ifndef EXPORT_TRACE_H
#define EXPORT_TRACE_H

#include <stdio.h>

#include "report/runs.h"

/* Chrome's JSON, for Perfetto. Each run starts at 0. */
bool export_chrome(Db *db, const RunList *runs, FILE *out, Error *error);

bool export_snailtrail(Db *db, const RunList *runs, FILE *out, Error *error);

#endif
