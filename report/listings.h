/* report/listings.h: what there is to show, as the JSON that the page reads. Each appends to `out`.
 */
#ifndef REPORT_LISTINGS_H
#define REPORT_LISTINGS_H

#include "db/connection.h"
#include "report/catalog.h"
#include "report/dashboards.h"

/*
 * The runs that the selectors match, in detail. With no selectors, all runs in brief, or if
 * `folder` is given, those that were loaded from under it.
 */
bool list_runs(Db *db, const Words *selectors, const char *folder, Buffer *out, Error *error);

/* Each query with its header. One whose file has a mistake has an `error` instead. */
void list_queries(const Catalog *catalog, Buffer *out);

void list_dashboards(const Dashboards *dashboards, Buffer *out);

/* The views and functions that a query is built on, with their source. */
void list_library(const Query *query, Buffer *out);

/* What the page is told in place of an answer. A `position` in the SQL of 0 is left out. */
void describe_error(const Error *error, int64_t position, Buffer *out);

#endif
