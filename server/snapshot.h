/* server/snapshot.h: the dashboard of some runs as one HTML file, with the answers that it needs.
 */
#ifndef SERVER_SNAPSHOT_H
#define SERVER_SNAPSHOT_H

#include <stdio.h>

#include "report/runs.h"
#include "server/app.h"

/* The app must have started. */
bool snapshot_write(App *app, const RunList *runs, FILE *out, Error *error);

#endif
