/* report/catalog.h: the named queries, built in and the user's own. */
#ifndef REPORT_CATALOG_H
#define REPORT_CATALOG_H

#include "report/query.h"

typedef struct CatalogEntry CatalogEntry;

/* Sorted by topic and name. */
typedef ARRAY(CatalogEntry) Catalog;

struct CatalogEntry {
    char *name;
    char *topic; /* the folder that it is in */
    char *path;
    const char *built_in_text; /* null for a user's file, which is read when asked for */
    Catalog findings;          /* of `explain`: the files in folders named findings */
};

typedef enum {
    CATALOG_REPORTS,
    CATALOG_WITH_DETAILS, /* and those of queries/details/, which make up the page of one thing */
    CATALOG_DASHBOARDS,   /* the .yaml and .yml files instead */
} CatalogKind;

/*
 * Lists the built-in queries, then those under each folder of RUNSILO_QUERIES and of `folders`.
 * Of two with one name, the later replaces the earlier. With null `folders`, only the built-in.
 */
bool catalog_open(Catalog *catalog, CatalogKind kind, const Words *folders, Error *error);

/* Appends the file. */
bool catalog_text(const CatalogEntry *entry, Buffer *text, Error *error);

Query *catalog_read(const CatalogEntry *entry, Error *error);

/* The error for an unknown name suggests the nearest. */
Query *catalog_find(const Catalog *catalog, const char *name, Error *error);

void catalog_free(Catalog *catalog);

#endif
