/*
 * parsers/common/tracer/reducer.h: takes a trace's calls, judges them in batches, and keeps the
 * anomalies with their context, and totals of all. Its memory does not grow with the trace.
 */
#ifndef PARSERS_COMMON_TRACER_REDUCER_H
#define PARSERS_COMMON_TRACER_REDUCER_H

#include "parsers/common/tracer/totals.h"

typedef struct Reducer Reducer;

Reducer *reducer_new(Tracer *tracer);

/* `seq` counts the lane's entries from 1, and `caller` is another's or NONE. */
void reducer_enter(Reducer *reducer, const Record *record, int64_t seq, int64_t caller);

/* Whether it is known which of the calls that have left lie inside a slice that has come late. */
bool reducer_can_place(Reducer *reducer, const Record *slice);

/* Makes the call that was entered last the caller of those. */
void reducer_adopt(Reducer *reducer, Lane lane);

/* No more calls begin inside this one. `dur_ns` is NONE if it never ends. */
void reducer_leave(Reducer *reducer, Lane lane, int64_t seq, int64_t dur_ns);

/* A counter's sample, a mark, or half of a message. */
void reducer_add_instant(Reducer *reducer, const Record *record);

/* How many calls have ended. */
int64_t reducer_calls(const Reducer *reducer);

/* Emits what has changed, as if the trace ended here. Its lanes must have been declared. */
void reducer_emit_so_far(Reducer *reducer);

/* Emits the rest, and says how much was kept. */
void reducer_finish(Reducer *reducer);

void reducer_free(Reducer *reducer);

#endif
