/* parsers/described/row_times.h: the steps of an attempt, from whichever times its row has. */
#ifndef PARSERS_DESCRIBED_ROW_TIMES_H
#define PARSERS_DESCRIBED_ROW_TIMES_H

#include "parsers/described/matcher.h"

/* Each is NONE if the row does not show it. Those that are known are in order. */
typedef struct {
    int64_t ready_ns, dispatch_ns, start_ns, end_ns;
    int64_t first_ns, last_ns;
    int64_t paused_ns; /* between the start and the end */
    bool is_open;
    bool had_early_end; /* which is left out */
} RowTimes;

RowTimes row_times_of(const Fact *fact);

static inline int64_t known(int64_t first, int64_t second)
{
    return first != NONE ? first : second;
}

/* NONE if either is. */
static inline int64_t shifted(int64_t instant, int64_t duration, int sign)
{
    return instant == NONE || duration == NONE ? NONE : instant + sign * duration;
}

#endif
