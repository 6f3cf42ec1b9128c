/* cli/loading.h: loads or follows a command's operands, as its options say. For load and watch. */
#ifndef CLI_LOADING_H
#define CLI_LOADING_H

#include "cli/shared.h"
#include "loader/follow.h"
#include "loader/parallel.h"

#define OPTIONS_OF_LOADING                                                                     \
    {"name", 0, "NAME", "name the run; under a new name, a stored run is stored again"},       \
        {"tag", 0, "KEY=VALUE", "tag each run; may be repeated"},                              \
        {"tag-from", 0, "REGEX", "tag each run with the named groups that match in its path"}, \
        {"keep", 0, "WHAT", "of a function trace: all (default), or anomalies and totals"},    \
    {                                                                                          \
        "idle", 0, "SECONDS", "stop following a log that has been still for so long"           \
    }

/* Set the first fields and zero the rest. */
typedef struct Loading {
    const Args *args;
    Writer *writer; /* for a row on each run; may be null when following */
    bool follows;
    void (*on_tick)(void *loading, const int32_t *run_ids, size_t count, bool has_changed);
    void *context; /* for on_tick */

    Db *db; /* opened for the first run, so that a mistyped path starts no server */
    LoadOptions options;
    int64_t idle_ns;
    TagChanges tags;
    Pattern *pattern;
    ParallelLoad parallel;
    bool has_failed;
} Loading;

bool loading_run(Loading *loading, Error *error);

#endif
