/* export/html.h: the dashboard of some runs as one HTML file, with the answers that it needs. */
#ifndef EXPORT_HTML_H
#define EXPORT_HTML_H

#include <stdio.h>

#include "report/runs.h"

/* `folders` have the user's queries. Call it outside any transaction. */
bool export_html(Db *db, const RunList *runs, const Words *folders, FILE *out, Error *error);

#endif
