/* base/assets.h: the SQL and YAML files and the built page, which scripts/embed.sh compiles
 * in. */
#ifndef BASE_ASSETS_H
#define BASE_ASSETS_H

typedef struct {
    const char *path; /* from the top of the source tree */
    const char *text;
} Asset;

/* Sorted by path within each top folder, and ended by a null path. */
extern const Asset assets[];

/* The version of runsilo and a hash of the source of its parsers, for `run.parser_version`. */
extern const char parser_version[];

/* A hash of the SQL that is installed in a warehouse, and the time of its last change. */
extern const char sql_revision[];

/* The first asset under `folder` ("sql/derive/") after `previous`, which may be null. Or null. */
const Asset *asset_next(const char *folder, const Asset *previous);

#define MIGRATIONS "sql/migrations/"

/* The version of the format in which this program stores runs: the number of its migrations. */
int format_version(void);

/* The text of an asset that must exist. */
const char *asset_text(const char *path);

/* The built page's file of that name, or null if runsilo was built without it. */
const char *page_file(const char *name);

#define PAGE_IS_MISSING "this runsilo was built without its page: install npm and run make again"

#endif
