/* report/report.h: runs a named query on stored runs. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "db/connection.h"
#include "report/runs.h"
#include "report/writer.h"

/* For :run_id where only the columns are wanted. Citus cannot plan with a null. */
#define NO_RUN "0"

/* The query's parameters with their values, and room for run_id. */
typedef ARRAY(Param) Arguments;

/* Checks one "NAME=VALUE" against the header. */
bool report_check_assignment(const Query *query, const char *assignment, Error *error);

/* Checks all the assignments, and fills in the header's defaults. Needs no database. */
bool report_bind(const Query *query, const Words *assignments, Arguments *arguments, Error *error);

/* The last value that is assigned to a name, or null. */
const char *report_assigned_value(const Words *assignments, const char *name);

/* Like runs_select(), but with no selectors the warehouse must hold exactly one run. */
bool report_choose_runs(Db *db, const Words *selectors, RunList *runs, Error *error);

/*
 * Replaces the value of each parameter of the type runs, a selector, by an array of ids, which
 * `groups` then owns. For a query that is about no single run, `selectors` set the one named runs.
 */
bool report_resolve_groups(Db *db, const Query *query, const Words *selectors, Arguments *arguments,
                           Strings *groups, Error *error);

/* Binds and runs the query inside the caller's transaction. Free the rows with PQclear(). */
PGresult *report_fetch(Db *db, const Query *query, int32_t run_id, const Words *assignments,
                       Error *error);

/*
 * Runs the query in one snapshot: once, or if it takes a run, once for each that `selectors` match.
 * With none, the warehouse must hold exactly one run. If a run lacks what the query needs, says so.
 */
bool report_write(Db *db, const Query *query, const Words *selectors, Arguments *arguments,
                  Writer *writer, Error *error);

typedef struct {
    const Query *query;
    Words selectors;   /* of runs */
    Words assignments; /* NAME=VALUE */
} ReportRequest;

/* Binds the query and appends what report_write() prints. */
bool report_add_rows(Db *db, const ReportRequest *request, Format format, Buffer *out,
                     Error *error);

#endif
