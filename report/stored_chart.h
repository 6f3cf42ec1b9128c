/* report/stored_chart.h: a chart's zoomed-out data, kept with its run. Call these inside a
 * transaction. */
#ifndef REPORT_STORED_CHART_H
#define REPORT_STORED_CHART_H

#include "db/connection.h"

typedef struct {
    Db *db;
    int32_t run_id;
    int64_t chart; /* a hash of its SQL and of its arguments other than the view */
} StoredChart;

/* Appends the stored data to `out`, unless that is null. */
bool stored_chart_find(StoredChart stored, Buffer *out, bool *is_found, Error *error);

/* Keeps the run as it is, and others from this chart. Not ours if the run has gone. */
bool stored_chart_claim(StoredChart stored, bool waits, bool *is_ours, Error *error);

bool stored_chart_keep(StoredChart stored, const char *data, Error *error);

#endif
