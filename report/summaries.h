/*
 * report/summaries.h: on a large run a chart takes many seconds, so the zoomed-out answer of each
 * built-in panel is worked out once and stored with the run.
 */
#ifndef REPORT_SUMMARIES_H
#define REPORT_SUMMARIES_H

#include "report/runs.h"
#include "server/app.h"

/*
 * Stores those of a run that are missing, each in a transaction of its own. Several processes that
 * do so at once share the work, and each returns when all of it is done.
 */
bool summaries_make(App *app, const RunRef *run, Error *error);

/* ---- For query.c, inside its transaction ---- */

typedef struct {
    Db *db;
    int32_t run_id;
    int64_t chart; /* a hash of its SQL and of its arguments other than the view */
} Summary;

/* Appends the stored data to `out`, unless that is null. */
bool summary_find(Summary summary, Buffer *out, bool *is_found, Error *error);

/* Keeps the run as it is, and others from this chart. Not ours if the run has gone. */
bool summary_claim(Summary summary, bool waits, bool *is_ours, Error *error);

bool summary_keep(Summary summary, const char *data, Error *error);

#endif
