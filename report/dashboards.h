/* report/dashboards.h: the YAML files that say which panels a page has. See
 * docs/guides/dashboard.md. */
#ifndef REPORT_DASHBOARDS_H
#define REPORT_DASHBOARDS_H

#include "base/arena.h"
#include "base/error.h"

/* An entry of a dashboard, which its file writes as "QUERY NAME=VALUE...". */
typedef struct {
    const char *query;
    Words assignments; /* NAME=VALUE */
} Panel;

typedef struct {
    const char *name;
    const char *mistake; /* if set, the file could not be read, and it has no panels */
    const char *json;    /* the whole file */
    const char *title;   /* may be null */
    const char *page;    /* such as compare or task; null for a section of a run's page */
    double order;
    Words systems; /* whose runs have this section; none for all */
    ARRAY(Panel) panels;
} Dashboard;

/* Sorted by `order`, and then by folder and name. */
typedef struct {
    Dashboard *items;
    size_t count, capacity;
    Arena arena;
} Dashboards;

/* Reads the built-in ones and the user's, as catalog_open() finds them. Free it even on failure. */
bool dashboards_read(Dashboards *dashboards, const Words *folders, Error *error);

/* Adds one from the text of its file. */
void dashboards_add(Dashboards *dashboards, const char *name, const char *path, Span text);

void dashboards_free(Dashboards *dashboards);

#endif
