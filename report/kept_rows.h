/*
 * report/kept_rows.h: `explain` takes many seconds on a large run, so its rows are kept with the
 * run the first time that its owner asks. A report is kept if it has a file in report/kept/.
 *
 * With findings of the user's, the rows of `explain` are not kept. They are still worked out
 * beforehand, so that a finding which fails can be left out.
 */
#ifndef REPORT_KEPT_ROWS_H
#define REPORT_KEPT_ROWS_H

#include "db/connection.h"
#include "report/query.h"

/*
 * Sets `sql` to a query that holds the report's rows and takes the same arguments, or to null if
 * they are not of those that are kept. The first argument is :run_id, and its value is not used.
 * Call it in the report's transaction. The caller frees `sql`.
 */
bool kept_rows_sql(Db *db, const Query *query, int32_t run_id, const Param *arguments, char **sql,
                   Error *error);

#endif
