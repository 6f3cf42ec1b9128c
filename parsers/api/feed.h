/*
 * parsers/api/feed.h: what a trace is fed into while it is still being written, a batch at a time.
 * Each event has a slot, and takes the place of the one that had that slot. Totals are of the whole
 * trace so far, so a trace that is fed again from its start adds nothing twice.
 */
#ifndef PARSERS_API_FEED_H
#define PARSERS_API_FEED_H

#include "base/error.h"
#include "base/span.h"

/* How long a log that does not mark its end must be still before its run is taken to be over. */
#define UNMARKED_IDLE_SECONDS 15

typedef enum {
    SLOT_OF_RECORD,
    SLOT_OF_LANE,
    SLOT_OF_TOTAL,
    SLOT_OF_BRANCH,
} SlotOwner;

/* Below 2^40, and not 0. */
static inline int64_t feed_slot(SlotOwner owner, int64_t number)
{
    return (number + 1) << 2 | owner;
}

typedef enum {
    STREAM_GOES_ON,
    STREAM_ENDED,
    STREAM_CUT, /* it stopped before its end */
} StreamState;

typedef struct {
    int64_t first_ns, last_ns;
    int64_t calls;
    StreamState state;
} Standing;

typedef struct {
    void *context;
    Span rank;       /* for a trace that does not say; may be empty */
    int64_t idle_ns; /* if not 0, a stream that is still for so long is over */

    /*
     * Called at the first record, whose hash tells this stream from others. Gives the number of its
     * calls that are stored already.
     */
    bool (*join)(void *context, uint64_t first_record, Span rank, int64_t *calls, Error *error);

    /* Stores all that the sink has been given since the last batch, or none of it. */
    bool (*commit)(void *context, Standing standing, Error *error);
} Feed;

#endif
