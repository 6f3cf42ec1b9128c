/*
 * report/summaries.h: on a large run a chart takes many seconds, so the zoomed-out answer of each
 * built-in panel is worked out once and stored with the run.
 */
#ifndef REPORT_SUMMARIES_H
#define REPORT_SUMMARIES_H

#include "report/runs.h"

/*
 * Stores those of a run that are missing, each in a transaction of its own. Several processes that
 * do so at once share the work, and each returns when all of it is done.
 */
bool summaries_make(Db *db, const RunRef *run, Error *error);

#endif
