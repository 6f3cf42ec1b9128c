/* parsers/common/tracer/extent.h: when a trace starts and ends, its absurd times aside. */
#ifndef PARSERS_COMMON_TRACER_EXTENT_H
#define PARSERS_COMMON_TRACER_EXTENT_H

#include "parsers/api/era.h"
#include "parsers/common/tracer/record.h"

/* Zeroed is empty. */
typedef struct {
    bool is_set;
    int64_t first_ns, last_ns;
} Bounds;

typedef struct {
    Bounds all, in_graph;
} Extent;

/* Zeroed is empty. */
typedef struct {
    TimeCensus census;
    Extent periods[ERA_PERIODS];
    Extent at_zero; /* of the records that have neither a time nor a length */

    /* Set by extents_settle(). */
    Extent whole;
    Era era;
    bool is_zero_absurd;
} Extents;

void extents_add(Extents *extents, const Record *record, bool is_in_graph);

/* Decides which of the times so far are absurd. */
void extents_settle(Extents *extents);

bool extents_hold(const Extents *extents, const Record *record);

#endif
