/*
 * parsers/common/tracer/reducer.h: takes a trace's calls, shows them to a Screen in batches, and
 * keeps those that it picks with their context, and totals of all. Its memory does not grow with
 * the trace.
 */
#ifndef PARSERS_COMMON_TRACER_REDUCER_H
#define PARSERS_COMMON_TRACER_REDUCER_H

#include "parsers/api/screen.h"
#include "parsers/common/tracer/totals.h"

/* A call's context has so many calls of its lane that were entered before it, and as many after. */
#define NEIGHBOURS 10

typedef struct Reducer Reducer;

Reducer *reducer_new(Tracer *tracer, Screen *screen);

/* `seq` counts the lane's entries from 1, and `caller` is another's or NONE. */
void reducer_enter(Reducer *reducer, const Record *record, int64_t seq, int64_t caller);

/* No more calls begin inside this one. `dur_ns` is NONE if it never ends. */
void reducer_leave(Reducer *reducer, Lane lane, int64_t seq, int64_t dur_ns);

/* A counter's sample, a mark, or half of a message. */
void reducer_add_instant(Reducer *reducer, const Record *record);

/* Emits what was kept, says how much that is, and frees the reducer. */
void reducer_finish(Reducer *reducer);

#endif
