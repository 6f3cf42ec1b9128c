/* report/findings.h: makes the one query `explain` of all the files in folders named findings. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "report/query.h"

#define EXPLAIN_PATH "queries/explain.sql"

/* Null if a finding takes a parameter other than :run_id. */
Query *findings_compose(Query *const *findings, size_t count, Error *error);

#endif
