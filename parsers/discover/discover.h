/* parsers/discover/discover.h: finds the runs in files, folders and archives. */
#ifndef PARSERS_DISCOVER_DISCOVER_H
#define PARSERS_DISCOVER_DISCOVER_H

#include "base/dict.h"
#include "parsers/api/parser.h"
#include "parsers/discover/refusal.h"

#define DISCOVER_DEEPEST_ARCHIVE 4

/* Fill in the first fields and zero the rest. */
typedef struct {
    const Parser *only; /* null for every parser */
    void *context;
    /* Called for each run, whose files exist only until it returns. False ends the search. */
    bool (*on_run)(void *context, const Source *source);
    /* Called for each path that cannot be read or holds nothing. The search goes on. */
    void (*on_failure)(void *context, const Error *error);
    /* Adds the runs in a database to a folder that stands for it. */
    bool (*read_database)(const char *uri, const DatabaseForm *form, Folder *folder, Error *error);
    /* For several searches of the same paths at once: true for the first to ask about a key. */
    bool (*claim)(void *claims, const char *key);
    void *claims;
    bool shares_archive; /* each unpacks it, and they divide its runs */

    size_t left_to_others; /* of those passed over, since another search counts them */
    size_t passed_over;    /* files and archives that hold no run */
    size_t runs;           /* met so far, repeats included */
    size_t failures;
    Refusals refusals;
    bool is_stopped;
    int archive_depth;
    Dict folders_seen; /* under the current path, so that a loop of links ends */
    Dict runs_seen;
    ARRAY(Site) links;
} Discovery;

bool path_is_database(const char *path);
bool path_is_pipe(const char *path); /* "-" is standard input */

/*
 * Searches the paths. Files of one folder are looked at together, since they may be parts of one
 * run. Within a Discovery, a run is reported once however it is reached.
 */
void discover(Discovery *discovery, const char *const *paths, size_t count);

void discovery_free(Discovery *discovery);

#endif
