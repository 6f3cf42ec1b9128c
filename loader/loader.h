/*
 * loader/loader.h: puts a run into the warehouse, takes it out, or derives it again. Each is one
 * transaction under the run's lock, so a run is wholly there or not at all.
 */
#ifndef LOADER_LOADER_H
#define LOADER_LOADER_H

#include "loader/tags.h"
#include "loader/tracking.h"
#include "parsers/api/parser.h"

typedef enum {
    LOG_UNMARKED, /* it does not show whether more is to come */
    LOG_AWAITED,
    LOG_ENDED,
} LogEnd;

typedef struct {
    const char *name;    /* null to name the run after its source */
    bool is_forced;      /* it replaces the stored account of its run, even a fuller one */
    bool extends_stored; /* the source is known to hold all that is stored under its uid */
    bool reduces;        /* of a trace of calls, keeps only the anomalies */
    /* If it is being followed. It is then provisional, and live unless its log shows its end. */
    Tracking *tracking;
    const TagChanges *tags;
    ParseOptions parse;
} LoadOptions;

typedef enum {
    LOAD_ADDED,
    LOAD_REPLACED,  /* by a fuller account, or by one that is parsed anew */
    LOAD_UNCHANGED, /* the same logs are stored */
    LOAD_TAGGED,    /* likewise, but it lacked some of the tags */
    LOAD_KEPT,      /* a fuller account is stored */
} LoadAction;

typedef struct {
    int32_t run_id;
    char *name;          /* as stored; the caller frees it */
    bool is_renamed;     /* another run had its name */
    char displaced[256]; /* the name of a run that was live at this path and stays, or empty */
    LoadAction action;
    int64_t events; /* that this load stored */
    int64_t skipped_lines;
    LogEnd end; /* set when following; the run is live unless it is LOG_ENDED */
} LoadResult;

#define DISPLACED_MESSAGE "%s was truncated or rotated, and the run %s stays as it was last loaded"

/* Makes sure that this user may load. Once per connection is enough. */
bool loader_admit(Db *db, Error *error);

bool load_run(Db *db, const Source *source, const LoadOptions *options, LoadResult *result,
              Error *error);

/* Gives a live run the state that its stored tuples show. */
bool settle_run(Db *db, int32_t run_id, Error *error);

/* Has the server end this session, and so free its locks, soon after this host has gone. */
bool expect_signs_of_life(Db *db, Error *error);

/* These set *existed to false, and do nothing, if someone else has just removed the run. */
bool remove_run(Db *db, int32_t run_id, bool *existed, Error *error);
bool rebuild_run(Db *db, int32_t run_id, bool *existed, Error *error);

#endif
