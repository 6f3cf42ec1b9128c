/* report/listings.h: what there is to show, as the JSON that the page reads. Each appends to `out`.
 */
#ifndef REPORT_LISTINGS_H
#define REPORT_LISTINGS_H

#include "db/connection.h"
#include "report/catalog.h"
#include "report/dashboards.h"

typedef struct {
    Words selectors;    /* none for all runs */
    const char *folder; /* if set, "all" are those that were loaded from under it */
    bool is_brief;      /* leaves out the details, as a list of all runs always does */
} RunListing;

bool list_runs(Db *db, RunListing listing, Buffer *out, Error *error);

/* Each query with its header. One whose file has a mistake has an `error` instead. */
void list_queries(const Catalog *catalog, Buffer *out);

void list_dashboards(const Dashboards *dashboards, Buffer *out);

/* The views and functions that a query is built on, with their source. */
void list_library(const Query *query, Buffer *out);

/* What the page is told in place of an answer. A `position` in the SQL of 0 is left out. */
void describe_error(const Error *error, int64_t position, Buffer *out);

#endif
