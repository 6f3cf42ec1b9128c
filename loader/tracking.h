/* loader/tracking.h: all that a follower remembers of a run from one load to the next. */
#ifndef LOADER_TRACKING_H
#define LOADER_TRACKING_H

#include "loader/ledger.h"
#include "loader/log_digests.h"
#include "parsers/api/resumed.h"

/* Zeroed is empty. */
typedef struct {
    Ledger ledger;
    DigestMemory digests;
    ResumedParse *parse;   /* null while the logs are parsed whole each time */
    int64_t resumes_above; /* the size of logs from which that is tried; 0 before the first load */
    int restarts;
} Tracking;

/* Parses what the ledger does not have yet, or else all of the logs, and tells the ledger which. */
bool tracking_parse(Tracking *tracking, const Source *source, const ParseOptions *options,
                    SinkOutput output, SinkTotals *totals, Error *error);

/* Leaves it empty. */
void tracking_free(Tracking *tracking);

#endif
