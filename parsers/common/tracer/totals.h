/* parsers/common/tracer/totals.h: exact statistics of calls and counters whose records are not
 * stored. */
#ifndef PARSERS_COMMON_TRACER_TOTALS_H
#define PARSERS_COMMON_TRACER_TOTALS_H

#include "base/dict.h"
#include "parsers/common/tracer/record.h"

typedef struct Tracer Tracer;

/* m2 to m4 are the sums of powers of the deviations from the mean. Zeroed is empty. */
typedef struct {
    int64_t count;
    double sum, least, most, mean, m2, m3, m4;
} Moments;

void moments_add(Moments *moments, double value);

/* Of one function or counter on one lane. */
typedef struct {
    Record latest; /* names it; of a counter, it is the last sample that was kept or dropped */
    double last;   /* of a counter */
    Moments own;   /* of exclusive times, or of values */
    Moments inclusive;
    int64_t entries, outermost_ns;
    int32_t model; /* 1 more than its index, once it is known */
    bool is_latest_kept, is_changed;
} Total;

/* Zeroed is empty. */
typedef struct {
    Dict keys;
    ARRAY(Total) all;
} Totals;

/* The index in `all` of the total for a start, a slice or a counter. */
int32_t totals_find(Totals *totals, const Record *record);

/* Emits those that have changed. */
void totals_emit(Totals *totals, Tracer *tracer);

void totals_free(Totals *totals);

#endif
