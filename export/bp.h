/* export/bp.h: stored runs as NetLogger BP. Both work in the caller's transaction. */
#ifndef EXPORT_BP_H
#define EXPORT_BP_H

#include <stdio.h>

#include "report/runs.h"

/* All of the runs and their sub-workflows, such that `load` stores the same again. */
bool export_bp(Db *db, const RunList *runs, FILE *out, Error *error);

/* Only the lines that a run was loaded from, and those that it could not read. */
bool export_bp_lines(Db *db, int32_t run_id, FILE *out, Error *error);

#endif
