/*
 * parsers/common/tracer/track.h: what a reducer holds of one lane: the calls and instants that may
 * yet turn out to be an anomaly or its context.
 */
#ifndef PARSERS_COMMON_TRACER_TRACK_H
#define PARSERS_COMMON_TRACER_TRACK_H

#include "parsers/common/tracer/past.h"
#include "parsers/common/tracer/totals.h"

/* A call's context has so many calls of its lane that were entered before it, and as many after. */
#define NEIGHBOURS 10

/* A stretch of time whose instants are kept. */
typedef struct {
    int64_t from_ns, to_ns;
} Window;

/* Zeroed is empty. */
typedef struct {
    Calls calls; /* by seq: this batch's, and earlier ones that may yet be context */
    int64_t keeps_until_seq;
    ARRAY(Record) instants;
    size_t new_instants;
    ARRAY(Window) windows;
    ARRAY(int32_t) counters; /* their totals */
    Past past;
} Track;

/* Where a track's calls and instants go. */
typedef struct {
    void *context;
    void (*keep_call)(void *context, const Call *call);
    void (*drop_call)(void *context, const Call *call);
    void (*keep_instant)(void *context, const Record *record);
} Outlet;

/* Null if it is no longer held. */
Call *track_call(const Track *track, int64_t seq);

/* Marks a call, its callers and its neighbours as kept, and gives the time that they cover. */
Window track_keep_with_context(Track *track, Call *call);

/* These pass on what can no longer be context, or with `is_final`, everything. */
void track_settle_calls(Track *track, Outlet outlet, bool is_final);
void track_settle_instants(Track *track, Totals *totals, Outlet outlet, bool is_final);

void track_free(Track *track);

#endif
