/* export/html.h: the dashboard of some runs as one HTML file, with the answers that it needs.
 */
#ifndef EXPORT_HTML_H
#define EXPORT_HTML_H

#include <stdio.h>

#include "report/runs.h"
#include "server/app.h"

/* The app must have started. */
bool snapshot_write(App *app, const RunList *runs, FILE *out, Error *error);

#endif
