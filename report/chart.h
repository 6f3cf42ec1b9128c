/*
 * report/chart.h: wraps a query in SQL that reduces its rows to what a chart can show, and gives
 * that as one JSON value. The wrappers are in report/charts/. Some of them read a source: the file
 * of own/ that has a built-in report's name, or else the file of any/ that has the wrapper's.
 */
#ifndef REPORT_CHART_H
#define REPORT_CHART_H

#include "db/connection.h"
#include "report/query.h"

/* Which part of a chart is wanted. The texts are as a user gave them, or null for the default. */
typedef struct {
    const char *from, *to;      /* on the x axis */
    const char *low, *high;     /* on the y axis */
    const char *width;          /* in pixels */
    const char *offset, *limit; /* of a table's rows */
    const char *marked;         /* the tasks that a timeline must not merge, as a JSON list */
    const char *without;        /* the series to leave out of a CSV, as a JSON list */
    bool is_path_only;          /* of a graph: only the critical path */
    const char *group;          /* of a graph: which subgraph */
    const char *open;           /* of a graph: the groups that are unfolded, as a JSON list */
    bool is_table;              /* a page of the rows, whatever the header's chart is */
    const char *sort;           /* a column to sort those by, or null */
    bool is_descending;
} ChartView;

/* SQL that gives the query's columns and no rows. The caller frees these. */
NEVER_NULL char *chart_describing_sql(const Query *query);

/* `columns` is the result of the above. Null if the header names a column that is not there. */
char *chart_sql(const Query *query, const PGresult *columns, ChartView view, Error *error);

/* The same for the report's own rows that lie in the view. */
char *chart_rows_sql(const Query *query, const PGresult *columns, ChartView view, Error *error);

#endif
