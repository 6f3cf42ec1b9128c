/* report/needs.h: the tables and views that a query's header says must have rows. */
#ifndef REPORT_NEEDS_H
#define REPORT_NEEDS_H

#include "db/connection.h"
#include "report/runs.h"

/* Whether a load notes in run_summary.entities if a run has rows of it. Others must be looked at.
 */
bool need_is_recorded(const char *need);

/* Appends a condition, which holds if the run :run_id has rows of it. */
void need_add_condition(Buffer *sql, const char *need);

/* Fails, with the file and the line, if one is not a table or a view with a run_id. */
bool needs_check(Db *db, const Query *query, Error *error);

/* Warns of those that a run lacks, so that an empty report is not taken for "nothing happened". */
bool needs_say_missing(Db *db, const Query *query, const RunRef *run, Error *error);

#endif
