/* loader/copy_output.h: a sink's output that COPYs tuples into the warehouse as they come. */
#ifndef LOADER_COPY_OUTPUT_H
#define LOADER_COPY_OUTPUT_H

#include "db/connection.h"
#include "loader/tracking.h"

typedef struct {
    int32_t run_id;
    bool reduces;       /* of a trace of calls, keeps only the anomalies */
    Tracking *tracking; /* if given, only the tuples that its ledger lacks are sent */

    /* Runs after a parse that succeeded, while the server stores the last tuples. */
    bool (*check)(void *context, Error *error);
    void *context;
} CopyTarget;

/* Parses a source into the tuple tables, inside the caller's transaction. */
bool copy_tuples(Db *db, CopyTarget target, const Source *source, ParseOptions options,
                 SinkTotals *totals, Error *error);

#endif
