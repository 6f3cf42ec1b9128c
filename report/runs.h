/* report/runs.h: finds stored runs by what a user calls them. */
#ifndef REPORT_RUNS_H
#define REPORT_RUNS_H

#include "db/connection.h"
#include "report/query.h"

typedef struct {
    int32_t run_id;
    char *label; /* its name if it is the user's own, else OWNER:NAME */
    bool is_own;
} RunRef;

typedef ARRAY(RunRef) RunList;

/*
 * The runs that the selectors match, each once, in the selectors' order and then by id. A selector
 * is id:N, tag:KEY=VALUE, OWNER:NAME or NAME. OWNER and NAME may be globs, and a NAME that matches
 * any of the user's own runs matches no one else's. A NAME that is only the folder of some runs
 * stands for all of them. One that matches nothing is an error.
 * With no selectors, every run matches.
 */
bool runs_select(Db *db, const Words *selectors, RunList *runs, Error *error);

/* Their ids as an array of SQL, such as {1,2}. The caller frees it. */
NEVER_NULL char *runs_as_array(const RunList *runs);

void runs_free(RunList *runs);

#endif
