/*
 * loader/follow.h: keeps the warehouse up with logs that are still being written. A late fact can
 * change earlier tuples, so each tick parses the runs whose files have changed, and stores what
 * differs from the tick before.
 */
#ifndef LOADER_FOLLOW_H
#define LOADER_FOLLOW_H

#include "loader/loader.h"
#include "parsers/discover/discover.h"

typedef struct {
    Db *db;
    const char *const *paths;
    size_t path_count;
    Discovery discovery; /* as each search starts; its context and callbacks are set here */
    int64_t idle_ns;     /* if not 0, any log that is still for so long is over */
    void *context;

    /* Loads a run with the caller's options. The last time has no tracking, and only then is it
     * heard. */
    bool (*load)(void *context, const Source *source, Tracking *tracking, LoadResult *result,
                 Error *error);

    /* Called once for each run, at the end. */
    void (*tell)(void *context, const Source *source, const LoadResult *result);

    /* May be null. Called several times a second, with the runs that have been live. */
    void (*on_tick)(void *context, const int32_t *run_ids, size_t count, bool has_changed);
} Follower;

/* Returns when every run under the paths has ended. On Ctrl-C, runs stay as last loaded. */
bool follow(const Follower *follower, Error *error);

#endif
