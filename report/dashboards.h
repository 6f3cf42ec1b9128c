/* report/dashboards.h: the YAML files that say which panels a page has. See
 * docs/guides/dashboard.md. */
#ifndef REPORT_DASHBOARDS_H
#define REPORT_DASHBOARDS_H

#include "base/arena.h"
#include "db/connection.h"

/* An entry of a dashboard, which its file writes as "QUERY NAME=VALUE...". */
typedef struct {
    const char *query;
    Words assignments; /* NAME=VALUE */
    int line;
    const char *mistake; /* if set, the page shows this in its place */
} Panel;

typedef struct {
    const char *name, *path;
    const char *mistake; /* if set, it has no panels */
    const char *json;    /* the whole file */
    const char *title;   /* may be null */
    const char *page;    /* such as compare or task; null for a section of a run's page */
    double order;
    Words systems; /* whose runs have this section, in lower case; none for all */
    int systems_line;
    ARRAY(Panel) panels;
} Dashboard;

/* Sorted by `order`, and then by folder and name. */
typedef struct {
    Dashboard *items;
    size_t count, capacity;
    Arena arena;
} Dashboards;

/*
 * Reads the built-in ones and the user's, as catalog_open() finds them, and holds them against the
 * queries and the warehouse. A mistake in one is kept with it. Free it even on failure.
 */
bool dashboards_read(Dashboards *dashboards, Db *db, const Words *folders, Error *error);

/* Prints each mistake as a warning. */
void dashboards_say_mistakes(const Dashboards *dashboards);

/* Adds one from the text of its file, with no look at the queries or the warehouse. */
void dashboards_add(Dashboards *dashboards, const char *name, const char *path, Span text);

void dashboards_free(Dashboards *dashboards);

#endif
