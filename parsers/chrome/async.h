/*
 * parsers/chrome/async.h: pairs the starts and ends of async events. These are no thread's work, so
 * each becomes a span with no lane.
 */
#ifndef PARSERS_CHROME_ASYNC_H
#define PARSERS_CHROME_ASYNC_H

#include "parsers/common/tracer/tracer.h"

typedef struct Async Async;

NEVER_NULL Async *async_new(Tracer *tracer);

/* Adds a start or an end, whose `key` is all that the two have in common. */
void async_add(Async *async, Record record);

/* Adds a slice that only sums up others, and so does not make the run longer. */
void async_add_summary(Async *async, Record record);

bool async_is_empty(const Async *async);

/* Emits the spans and frees it. Call it once the tracer has all its records and its offset. */
void async_finish(Async *async);

#endif
