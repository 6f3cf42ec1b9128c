/* report/findings.h: joins the findings' files into the one query that is `explain`. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "db/connection.h"
#include "report/query.h"

#define EXPLAIN_PATH "queries/explain.sql"

/* Fails if a query that has been read cannot serve as a finding. */
bool finding_check(const Query *finding, Error *error);

/* Does not keep the findings. */
Query *findings_compose(Query *const *findings, size_t count, Error *error);

/*
 * Runs `explain` inside a transaction, and gives its rows as one JSON value. A finding of the
 * user's that fails is left out, and the reason is added to `mistakes`.
 */
PGresult *findings_run(Db *db, const Query *explain, const Param *arguments, Strings *mistakes,
                       Error *error);

#endif
