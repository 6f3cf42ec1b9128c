/* report/chart_data.h: a report's chart as the JSON that the page draws, for the server and the
 * HTML export alike. */
#ifndef REPORT_CHART_DATA_H
#define REPORT_CHART_DATA_H

#include "report/cache.h"
#include "report/chart.h"
#include "report/report.h"

typedef struct {
    ReportRequest report;
    ChartView view;
    Cache *cache;      /* may be null */
    bool was_computed; /* set if some of the answer was not in the cache */
} ChartRequest;

/* Appends the report's columns, and the chart's data for each run. Runs its own transaction. */
bool chart_add_data(Db *db, ChartRequest *request, Buffer *out, Error *error);

/* The same for the rows that are in view, as CSV. */
bool chart_add_csv(Db *db, ChartRequest *request, Buffer *out, Error *error);

#endif
